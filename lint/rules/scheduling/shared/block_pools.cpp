#include "lint/rules/scheduling/shared/block_pools.hpp"

#include <unordered_set>

#include "model/topology/block_sizes.hpp"

namespace slurmtopo::lint {

std::string BlockPool::name() const {
  return group == nullptr ? "the topology" : name_partitions(group->partitions);
}

void for_each_block_pool(const Cluster& cluster,
                         const std::function<void(const BlockPool&)>& visit) {
  const auto offer = [&](const ResolvedTopology& blocks, const PartitionGroup* group,
                         Placement placement) {
    if (placement.kind() != TopologyKind::block || !placement.why_not_modelled().empty()) return;
    visit({&blocks, group, std::move(placement)});
  };
  std::unordered_set<const ResolvedTopology*> sound;
  for (const ResolvedTopology& resolved : resolved_topologies(cluster)) {
    if (!loads_blocks_as_written(cluster, resolved)) continue;
    sound.insert(&resolved);
    if (!cluster.slurm_conf) offer(resolved, nullptr, Placement(cluster, *resolved.written));
  }
  if (sound.empty()) return;
  for (const PartitionGroup& group : partition_groups(cluster)) {
    if (!sound.contains(group.resolved)) continue;
    offer(*group.resolved, &group, Placement::among_all(cluster, group.first()));
  }
}

}  // namespace slurmtopo::lint
