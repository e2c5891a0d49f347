#pragma once

#include "model/cluster/cluster.hpp"
#include "parsers/hostlist/node_list.hpp"

namespace slurmtopo {

TopologyFile read_topology_conf(Cluster& cluster, const ConfFile& lines, NodeListReader& lists);

}  // namespace slurmtopo
