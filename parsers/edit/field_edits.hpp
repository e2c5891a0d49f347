#pragma once

#include "model/base/source.hpp"
#include "model/cluster/conf.hpp"

namespace slurmtopo {

/// Takes a field out with the blanks before it, and its line too if nothing else is on it.
Edit removal_of(const Field& field, const Sources& sources);

}  // namespace slurmtopo
