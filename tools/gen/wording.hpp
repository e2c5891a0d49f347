#pragma once

#include <span>
#include <string>

namespace slurmtopo::gen {

/// "a, b, c and 2 more".
std::string list_briefly(std::span<const std::string> items);

}  // namespace slurmtopo::gen
