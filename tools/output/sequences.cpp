#include "tools/output/sequences.hpp"

#include <algorithm>

namespace slurmtopo::plan {

std::vector<std::size_t> longest_rising(std::span<const std::size_t> numbers) {
  // For each length, the position of the smallest number that ends a subsequence of that length.
  std::vector<std::size_t> ends;
  std::vector<std::size_t> previous(numbers.size());
  for (std::size_t at = 0; at < numbers.size(); ++at) {
    const auto end = std::ranges::lower_bound(ends, numbers[at], {},
                                              [numbers](std::size_t i) { return numbers[i]; });
    if (end != ends.begin()) previous[at] = *std::prev(end);
    if (end == ends.end()) {
      ends.push_back(at);
    } else {
      *end = at;
    }
  }
  for (std::size_t length = ends.size(); length > 1; --length) {
    ends[length - 2] = previous[ends[length - 1]];
  }
  return ends;
}

}  // namespace slurmtopo::plan
