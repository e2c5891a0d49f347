#include "model/jobs/capacity.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "model/releases/scheduling.hpp"
#include "model/topology/block_sizes.hpp"

namespace slurmtopo {
namespace {

void recommend_one(std::vector<SegmentUse>& uses) {
  SegmentUse* best = nullptr;
  std::uint32_t largest = 0;
  for (SegmentUse& use : std::views::reverse(uses)) {
    if (use.usable == 0) continue;
    largest = std::max(largest, use.segment);
    if (2 * use.segment >= largest && (best == nullptr || use.usable > best->usable)) best = &use;
  }
  if (best != nullptr) best->is_recommended = true;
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
  recommend_one(uses);
  if (!cluster.release.has(behaviour::segment_may_exceed_block)) return uses;
  for (const std::uint32_t level : layout.levels) {
    if (level > 1 && base <= largest / level) add(level * base);
  }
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
