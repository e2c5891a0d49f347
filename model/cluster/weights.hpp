#pragma once

#include <cstdint>
#include <vector>

#include "model/cluster/cluster.hpp"

namespace slurmtopo {

/// 1 for a name that slurm.conf does not define.
inline std::uint32_t weight_of(const Cluster& cluster, NodeId node) {
  return cluster.is_defined(node) ? cluster.kind_of(node).weight : 1;
}

/// Whether all the nodes have one `Weight`. It looks at runs, and not at each node.
bool weigh_the_same(const Cluster& cluster, const NodeSet& nodes);

/// In Slurm's order of preference.
std::vector<NodeId> lightest_first(const Cluster& cluster, const NodeSet& nodes);

/// Those of the nodes that have the lowest weight.
NodeSet lightest_of(const Cluster& cluster, const NodeSet& nodes);

}  // namespace slurmtopo
