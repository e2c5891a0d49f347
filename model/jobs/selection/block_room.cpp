#include "model/jobs/selection/block_room.hpp"

#include <algorithm>
#include <limits>

#include "model/cluster/weights.hpp"

namespace slurmtopo::selection {
namespace {

struct GroupCount {
  std::uint32_t nodes = 0;
  bool is_counted = true;
  /// The search gives up once it has used up a group that has a block with nothing to offer.
  bool may_stall = false;
  /// How many nodes of its lowest weight it lacks to be a full group.
  std::uint64_t shortfall = 0;
};

/// The groups of one window, in the order in which the search takes them at worst.
std::vector<GroupCount> count_groups(const Cluster& cluster, const ResolvedTopology& layout,
                                     std::span<const UnitNodes> window, const Reach& reach) {
  const std::uint64_t full = std::uint64_t{reach.group} * layout.base_size;
  std::vector<GroupCount> groups;
  for (const auto racks : aligned_runs(window, reach.group)) {
    const std::uint32_t first = racks.front().unit;
    GroupCount& group = groups.emplace_back();
    NodeSetUnion nodes;
    for (const UnitNodes& rack : racks) {
      group.nodes += rack.nodes.size();
      nodes.add(rack.nodes);
    }
    const std::uint32_t lightest = lightest_of(cluster, nodes.result()).size();
    group.is_counted = reach.counts(first);
    group.may_stall = racks.size() < blocks_in_group(layout, reach, first) ||
                      (racks.size() > 1 && lightest < group.nodes);
    group.shortfall = full - std::min<std::uint64_t>(full, lightest);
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
    size += group.nodes;
    if (group.may_stall) break;
  }
  return size;
}

bool has_one_weight(const Cluster& cluster, std::span<const UnitNodes> window) {
  const std::uint32_t weight = weight_of(cluster, window.front().nodes.front());
  return std::ranges::all_of(window, [&](const UnitNodes& rack) {
    return weight_of(cluster, rack.nodes.front()) == weight && weigh_the_same(cluster, rack.nodes);
  });
}

/// With differing weights the search may take any groups. Then a job is safe only if the groups
/// that it may touch hold it even when they are those that fall shortest.
std::vector<Room> room_in_window(const Cluster& cluster, const ResolvedTopology& layout,
                                 std::span<const UnitNodes> window, Reach reach) {
  const std::vector<GroupCount> groups = count_groups(cluster, layout, window, reach);
  const bool is_weighted = !has_one_weight(cluster, window);
  const bool may_stall = std::ranges::any_of(groups, &GroupCount::may_stall);
  const std::uint32_t before_stall = size_before_stall(groups);
  std::vector<std::uint64_t> shortfalls;
  std::vector<std::uint32_t> counts;
  std::uint32_t total = 0;
  for (const GroupCount& group : groups) {
    shortfalls.push_back(group.shortfall);
    counts.push_back(group.is_counted ? group.nodes : 0);
    total += group.nodes;
  }
  std::ranges::sort(shortfalls, std::greater{});
  std::ranges::sort(counts, std::greater{});

  std::vector<Room> rooms(1);
  std::uint32_t most = 0;
  std::uint64_t at_worst = 0;
  for (std::uint32_t index = 0; index < groups.size(); ++index) {
    most += counts[index];
    at_worst += (std::uint64_t{reach.group} * layout.base_size) - shortfalls[index];
    std::uint64_t sure = before_stall;
    const std::uint64_t unstalled = index + 1 == groups.size() ? total : at_worst;
    if (is_weighted) sure = may_stall ? 0 : unstalled;
    rooms.push_back({most, static_cast<std::uint32_t>(std::min<std::uint64_t>(most, sure))});
  }
  return rooms;
}

}  // namespace

std::vector<Room> room_by_groups(const Cluster& cluster, const ResolvedTopology& layout,
                                 std::span<const UnitNodes> racks, const Reach& reach) {
  std::vector<std::vector<Room>> windows;
  std::size_t length = 1;
  for (const auto window : aligned_runs(racks, reach.window)) {
    windows.push_back(room_in_window(cluster, layout, window, reach));
    length = std::max(length, windows.back().size());
  }
  // Slurm may choose any window that has room, so a doubt about one is a doubt about all.
  std::vector<Room> rooms(length, {.sure = std::numeric_limits<std::uint32_t>::max()});
  for (std::size_t groups = 0; groups < length; ++groups) {
    Room& room = rooms[groups];
    for (const std::vector<Room>& window : windows) {
      const Room own = window[std::min(groups, window.size() - 1)];
      room.most = std::max(room.most, own.most);
      if (own.sure < own.most) room.sure = std::min(room.sure, own.sure);
    }
    room.sure = std::min(room.sure, room.most);
  }
  return rooms;
}

}  // namespace slurmtopo::selection
