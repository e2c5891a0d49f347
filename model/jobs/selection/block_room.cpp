#include "model/jobs/selection/block_room.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <utility>

#include "model/cluster/weights.hpp"

namespace slurmtopo::selection {
namespace {

/// Groups that are alike.
struct GroupCount {
  std::uint32_t count = 1;
  std::uint32_t nodes = 0;
  /// Its nodes, or none where Slurm does not count the group.
  std::uint64_t counted = 0;
  /// The search gives up once it has used up a group that has a block with nothing to offer.
  bool may_stall = false;
  /// How many nodes of its lowest weight it lacks to be a full group.
  std::uint64_t shortfall = 0;
};

/// The blocks of the first of these windows.
std::vector<BlockRow> blocks_of(const BlockRow& windows, std::span<const BlockRow> blocks,
                                const Reach& reach) {
  const std::uint32_t begin = windows.first * reach.window;
  const std::uint32_t end = begin + reach.window;
  const auto end_of = [](const BlockRow& row) { return row.first + row.count; };
  std::vector<BlockRow> inside;
  for (auto row = std::ranges::upper_bound(blocks, begin, {}, end_of);
       row != blocks.end() && row->first < end; ++row) {
    BlockRow& part = inside.emplace_back(*row);
    part.first = std::max(begin, row->first);
    part.count = std::min(end, end_of(*row)) - part.first;
  }
  return inside;
}

/// The groups of one window, in the order in which the search takes them at worst.
std::vector<GroupCount> count_groups(const ResolvedTopology& layout,
                                     std::span<const BlockRow> window, const Reach& reach) {
  const std::uint64_t full = std::uint64_t{reach.group} * layout.base_size;
  std::vector<GroupCount> groups;
  for (const BlockRow& row : in_aligned_runs(window, reach.group)) {
    const std::uint32_t block = row.first * reach.group;
    groups.push_back({.count = row.count,
                      .nodes = row.nodes,
                      .counted = reach.counts(block) ? row.nodes : 0,
                      .may_stall = row.racks < blocks_in_group(layout, reach, block) ||
                                   (row.racks > 1 && row.lightest < row.nodes),
                      .shortfall = full - std::min<std::uint64_t>(full, row.lightest)});
  }
  std::ranges::sort(groups, std::greater{}, [](const GroupCount& group) {
    return std::pair(group.nodes, group.may_stall);
  });
  return groups;
}

/// Up to this size, the search of a window with equal weights never stalls.
std::uint32_t size_before_stall(const std::vector<GroupCount>& groups) {
  std::uint32_t size = 0;
  for (const GroupCount& group : groups) {
    if (group.may_stall) return size + group.nodes;
    size += group.count * group.nodes;
  }
  return size;
}

std::vector<std::pair<std::uint64_t, std::uint32_t>> runs_of(std::span<const GroupCount> groups,
                                                             std::uint64_t GroupCount::* value) {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> runs;
  runs.reserve(groups.size());
  for (const GroupCount& group : groups) runs.emplace_back(group.*value, group.count);
  return runs;
}

}  // namespace

std::vector<BlockRow> rows_of(const Cluster& cluster, std::span<const UnitNodes> racks) {
  std::vector<BlockRow> rows;
  rows.reserve(racks.size());
  for (const auto& [unit, nodes] : racks) {
    const NodeSet lightest = lightest_of(cluster, nodes);
    rows.push_back({.first = unit,
                    .nodes = nodes.size(),
                    .weight = weight_of(cluster, lightest.front()),
                    .lightest = lightest.size()});
  }
  return rows;
}

std::vector<BlockRow> rows_of(std::span<const UnitRow> racks) {
  std::vector<BlockRow> rows;
  rows.reserve(racks.size());
  for (const auto [first, count, nodes] : racks)
    rows.push_back({.first = first, .count = count, .nodes = nodes, .lightest = nodes});
  return rows;
}

std::vector<BlockRow> in_aligned_runs(std::span<const BlockRow> blocks, std::uint32_t length) {
  std::vector<BlockRow> runs;
  for (BlockRow rest : blocks) {
    while (rest.count > 0) {
      const std::uint32_t each = std::min(rest.count, length - (rest.first % length));
      const BlockRow part{.first = rest.first / length,
                          .count = each == length ? rest.count / length : 1,
                          .nodes = each * rest.nodes,
                          .racks = each,
                          .weight = rest.weight,
                          .lightest = each * rest.lightest};
      rest.first += part.count * each;
      rest.count -= part.count * each;
      if (runs.empty() || runs.back().first != part.first) {
        runs.push_back(part);
        continue;
      }
      BlockRow& run = runs.back();
      run.nodes += part.nodes;
      run.racks += part.racks;
      if (part.weight < run.weight) run.lightest = 0;
      run.weight = std::min(run.weight, part.weight);
      if (part.weight == run.weight) run.lightest += part.lightest;
    }
  }
  return runs;
}

Rooms::LargestSums::LargestSums(std::vector<std::pair<std::uint64_t, std::uint32_t>> runs) {
  std::ranges::sort(runs, std::greater{});
  runs_.reserve(runs.size());
  Run last;
  for (const auto& [value, count] : runs)
    last = runs_.emplace_back(Run{last.end + count, value, last.sum + (value * count)});
}

std::uint64_t Rooms::LargestSums::of(std::uint32_t count) const {
  const auto run = std::ranges::lower_bound(runs_, count, {}, &Run::end);
  return run->sum - (run->value * (run->end - count));
}

Rooms::Rooms(const ResolvedTopology& layout, std::span<const BlockRow> blocks, const Reach& reach)
    : full_(std::uint64_t{reach.group} * layout.base_size) {
  for (const BlockRow& window : in_aligned_runs(blocks, reach.window)) {
    const std::vector<GroupCount> groups =
        count_groups(layout, blocks_of(window, blocks, reach), reach);
    windows_.push_back({.counted = LargestSums(runs_of(groups, &GroupCount::counted)),
                        .shortfalls = LargestSums(runs_of(groups, &GroupCount::shortfall)),
                        .nodes = window.nodes,
                        .before_stall = size_before_stall(groups),
                        .is_weighted = window.lightest < window.nodes,
                        .may_stall = std::ranges::any_of(groups, &GroupCount::may_stall)});
  }
  if (std::ranges::any_of(windows_, &Window::is_weighted)) return;
  // The fullest groups count first, so once some groups are not all full, more are not either.
  const std::uint32_t all = reach.window / reach.group;
  for (std::uint32_t step = std::bit_floor(all); step > 0; step /= 2) {
    const std::uint32_t groups = sure_groups_ + step;
    if (groups <= all && in(groups).sure >= groups * full_) sure_groups_ = groups;
  }
}

/// With differing weights the search may take any groups. Then a job is safe only if the groups
/// that it may touch hold it even when they are those that fall shortest.
Room Rooms::in_window(const Window& window, std::uint32_t groups) const {
  groups = std::min(groups, window.counted.size());
  const std::uint64_t most = window.counted.of(groups);
  std::uint64_t sure = window.before_stall;
  if (window.is_weighted) {
    const std::uint64_t at_worst = (groups * full_) - window.shortfalls.of(groups);
    const std::uint64_t unstalled = groups == window.counted.size() ? window.nodes : at_worst;
    sure = window.may_stall ? 0 : unstalled;
  }
  return {static_cast<std::uint32_t>(most), static_cast<std::uint32_t>(std::min(most, sure))};
}

/// Slurm may choose any window that has room, so a doubt about one is a doubt about all.
Room Rooms::in(std::uint32_t groups) const {
  Room room{.sure = std::numeric_limits<std::uint32_t>::max()};
  for (const Window& window : windows_) {
    const Room own = in_window(window, groups);
    room.most = std::max(room.most, own.most);
    if (own.sure < own.most) room.sure = std::min(room.sure, own.sure);
  }
  room.sure = std::min(room.sure, room.most);
  return room;
}

}  // namespace slurmtopo::selection
