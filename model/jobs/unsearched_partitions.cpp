#include "model/jobs/unsearched_partitions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/text.hpp"
#include "model/cluster/weights.hpp"

namespace slurmtopo {

UnsearchedPartitions::UnsearchedPartitions(const Cluster& cluster) {
  constexpr std::uint32_t always_searched = 2'000;
  std::uint64_t nodes_left = std::max<std::uint64_t>(8ULL * cluster.node_count(), 400'000);
  std::set<NodeSet> searched;
  for (const Partition& partition : cluster.partitions) {
    const NodeSet& nodes = partition.nodes.defined;
    if (nodes.size() <= always_searched || weigh_the_same(cluster, nodes)) continue;
    const Topology* topology = cluster.topology_of(partition);
    if (topology == nullptr || !(topology->is_block() || topology->is_tree())) continue;
    if (searched.contains(nodes)) continue;
    if (nodes.size() > nodes_left) {
      all_.insert(&partition);
    } else {
      nodes_left -= nodes.size();
      searched.insert(nodes);
    }
  }
}

std::string UnsearchedPartitions::describe() const {
  return fmt::format(
      "job sizes and the effect of Weight in {}, from {} on, which would take too long ('slurmtopo "
      "show capacity -p NAME' works out one)",
      counted(all_.size(), "large partition"), quote((*all_.begin())->name.value));
}

}  // namespace slurmtopo
