#include "model/jobs/capacity.hpp"

#include <algorithm>
#include <bit>
#include <ranges>
#include <set>

#include "model/releases/scheduling.hpp"
#include "model/topology/block_sizes.hpp"

namespace slurmtopo {
namespace {

void recommend_one(std::vector<SegmentUse>& uses, std::uint32_t rack_size) {
  constexpr std::uint32_t large_rack = 10;
  const std::uint32_t spare = rack_size >= large_rack ? 2 : 1;
  for (SegmentUse& use : std::views::reverse(uses)) {
    const bool survives = use.segment + spare <= rack_size || use.segment == 1;
    if (!std::has_single_bit(use.segment) || !survives || use.usable <= use.stranded) continue;
    use.is_recommended = true;
    return;
  }
}

/// Those of the aggregates, and a few that jobs of a power of two or of whole racks would choose.
std::set<std::uint32_t> sizes_above_base(const ResolvedTopology& layout, std::uint32_t largest) {
  const std::uint64_t base = layout.base_size;
  std::vector<std::uint64_t> wanted{2 * base, 4 * base, 2 * std::bit_floor(base),
                                    4 * std::bit_floor(base)};
  for (const std::uint32_t level : layout.levels) wanted.push_back(level * base);
  std::set<std::uint32_t> sizes;
  for (const std::uint64_t size : wanted) {
    if (size > base && size <= largest) sizes.insert(static_cast<std::uint32_t>(size));
  }
  return sizes;
}

}  // namespace

std::vector<SegmentUse> segment_uses(const Cluster& cluster, const Partition& partition,
                                     const Placement& placement) {
  if (placement.kind() != TopologyKind::block || !placement.why_not_modelled().empty() ||
      !cluster.release.has(behaviour::segment_option)) {
    return {};
  }
  const ResolvedTopology& layout = resolve(cluster, *cluster.topology_of(partition));
  const std::uint32_t nodes = placement.nodes().size();
  const std::uint32_t largest = std::min(nodes, placement.limits().last);
  std::vector<SegmentUse> uses;
  const auto add = [&](std::uint32_t segment) {
    const std::uint32_t usable = placement.usable_nodes(segment);
    uses.push_back({segment, usable, nodes - usable});
  };
  constexpr std::uint32_t most_listed = 72;
  const std::uint32_t base = layout.base_size;
  for (std::uint32_t segment = 1; segment <= std::min(base, largest); ++segment) {
    if (base <= most_listed || base % segment == 0 || std::has_single_bit(segment)) add(segment);
  }
  recommend_one(uses, usual_size_in(layout.racks.count(listed_nodes(cluster, partition.nodes))));
  if (!cluster.release.has(behaviour::segment_may_exceed_block)) return uses;
  for (const std::uint32_t segment : sizes_above_base(layout, largest)) add(segment);
  return uses;
}

std::uint32_t size_ceiling(const Placement& placement, const ResolvedTopology& blocks) {
  return std::min(placement.limits().last, (placement.nodes() & blocks.covered).size());
}

NodeSet stranded_by_top_level(const Placement& placement, const ResolvedTopology& blocks) {
  const std::uint32_t top = blocks.levels.back();
  const auto count = static_cast<std::uint32_t>(blocks.units.size());
  const std::uint32_t ceiling = size_ceiling(placement, blocks);
  if (count % top == 0 || ceiling <= std::uint64_t{top} * blocks.base_size) return {};
  const NodeSet last =
      nodes_of({.first = count - (count % top), .count = count % top}, blocks) & placement.nodes();
  const NodeSet others = (placement.nodes() & blocks.covered) - last;
  return others.size() < ceiling ? last : NodeSet();
}

}  // namespace slurmtopo
