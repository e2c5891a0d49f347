#pragma once

#include "model/cluster/cluster.hpp"
#include "parsers/hostlist/node_list.hpp"

namespace slurmtopo {

TopologyFile read_topology_conf(Cluster& cluster, const ConfFile& lines, NodeListReader& lists);

/// Reads a file of `cluster.sources`. Problems go to the cluster.
TopologyFile read_topology_yaml(Cluster& cluster, FileId file, NodeListReader& lists);

}  // namespace slurmtopo
