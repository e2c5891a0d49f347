#include "model/jobs/selection/block_reach.hpp"

#include <fmt/format.h>

#include <limits>

namespace slurmtopo::selection {

Reach::Reach(const ResolvedTopology& layout, std::uint32_t size) {
  const std::uint32_t blocks = ((size - 1) / layout.base_size) + 1;
  const auto level = std::ranges::lower_bound(layout.levels, blocks);
  is_above_top = level == layout.levels.end();
  window = is_above_top ? static_cast<std::uint32_t>(layout.units.size()) : *level;
  group = level == layout.levels.begin() ? 1 : level[-1];
  most_groups = ((blocks - 1) / group) + 1;
  last_size = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(std::uint64_t{most_groups} * group * layout.base_size,
                              std::numeric_limits<std::int32_t>::max()));
}

std::string to_string(const Reach& reach) {
  if (!reach.is_above_top && !reach.limits_groups()) {
    return reach.window == 1 ? "one block"
                             : fmt::format("one aggregate of {} blocks", reach.window);
  }
  const std::string groups =
      reach.group == 1 ? counted(reach.most_groups, "block")
                       : fmt::format("{} aggregates of {} blocks", reach.most_groups, reach.group);
  return reach.is_above_top ? groups
                            : fmt::format("{} in one aggregate of {}", groups, reach.window);
}

std::uint32_t blocks_in_group(const ResolvedTopology& layout, const Reach& reach,
                              std::uint32_t block) {
  const std::uint32_t first = block - (block % reach.group);
  return std::min(reach.group, static_cast<std::uint32_t>(layout.units.size()) - first);
}

}  // namespace slurmtopo::selection
