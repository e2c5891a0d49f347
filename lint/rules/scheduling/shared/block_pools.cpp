#include "lint/rules/scheduling/shared/block_pools.hpp"

#include <algorithm>
#include <unordered_set>

#include "lint/rules/topology/shared/block_sizes.hpp"

namespace slurmtopo::lint {
namespace {

bool loads_as_written(const Cluster& cluster, const CheckedTopology& checked) {
  const BlockTopology* blocks = checked.topology->blocks();
  return blocks != nullptr && checked.is_whole && find_invalid_size(*blocks) == nullptr &&
         std::ranges::count(blocks_of_refused_size(cluster, checked), true) == 0;
}

}  // namespace

std::string BlockPool::name() const {
  return group == nullptr ? "the topology" : name_partitions(group->partitions);
}

std::uint32_t BlockPool::ceiling() const {
  return std::min(placement.limits().last, (placement.nodes() & layout->covered).size());
}

NodeSet BlockPool::stranded() const {
  const std::uint32_t top = layout->levels.back();
  const auto blocks = static_cast<std::uint32_t>(layout->members.size());
  if (blocks % top == 0 || ceiling() <= std::uint64_t{top} * layout->base_size) return {};
  const NodeSet last =
      nodes_of({.first = blocks - (blocks % top), .count = blocks % top}, *layout) &
      placement.nodes();
  const NodeSet others = (placement.nodes() & layout->covered) - last;
  return others.size() < ceiling() ? last : NodeSet();
}

void for_each_block_pool(const Cluster& cluster,
                         const std::function<void(const BlockPool&)>& visit) {
  const auto offer = [&](const Topology& topology, const PartitionGroup* group,
                         Placement placement) {
    if (placement.kind() != TopologyKind::block || !placement.why_not_modelled().empty()) return;
    visit({&topology, &block_layout(cluster, topology), group, std::move(placement)});
  };
  std::unordered_set<const CheckedTopology*> sound;
  for (const CheckedTopology& checked : checked_topologies(cluster)) {
    if (!loads_as_written(cluster, checked)) continue;
    sound.insert(&checked);
    if (!cluster.slurm_conf)
      offer(*checked.topology, nullptr, Placement(cluster, *checked.topology));
  }
  if (sound.empty()) return;
  for (const PartitionGroup& group : partition_groups(cluster)) {
    if (!sound.contains(group.checked)) continue;
    offer(*group.checked->topology, &group, Placement(cluster, group.first()));
  }
}

}  // namespace slurmtopo::lint
