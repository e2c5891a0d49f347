#pragma once

#include "model/cluster.hpp"
#include "parsers/node_list.hpp"

namespace slurmtopo {

/// Reads a file of `cluster.sources`. Problems go to the cluster.
TopologyFile read_topology_yaml(Cluster& cluster, FileId file, NodeListReader& lists);

}  // namespace slurmtopo
