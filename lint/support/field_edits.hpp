#pragma once

#include "model/conf.hpp"
#include "model/source.hpp"

namespace slurmtopo::lint {

/// Takes a field out with the blanks before it, and its line too if nothing else is on it.
Edit removal_of(const Field& field, const Sources& sources);

}  // namespace slurmtopo::lint
