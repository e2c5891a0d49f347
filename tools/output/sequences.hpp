#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace slurmtopo::plan {

/// The positions of a longest strictly rising subsequence, in n log n steps.
std::vector<std::size_t> longest_rising(std::span<const std::size_t> numbers);

}  // namespace slurmtopo::plan
