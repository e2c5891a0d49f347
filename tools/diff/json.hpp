#pragma once

#include <string>

#include "tools/diff/diff.hpp"

namespace slurmtopo::plan {

/// Every member is always there, and no list of nodes is cut short.
std::string diff_json(const Diff& diff);

}  // namespace slurmtopo::plan
