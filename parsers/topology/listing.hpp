#pragma once

#include <string>

#include "model/cluster/cluster.hpp"
#include "model/topology/block_sizes.hpp"

namespace slurmtopo {

/// The lines that `scontrol show topology` prints for a topology of the cluster, made printable.
/// A ring or a torus on which nodes place themselves is an `Error`.
std::string list_topology(const Cluster& cluster, const Topology& topology);

/// "rack[1-4]".
std::string name_of(const Aggregate& aggregate, const Topology& topology);

}  // namespace slurmtopo
