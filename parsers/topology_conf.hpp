#pragma once

#include "model/cluster.hpp"
#include "parsers/node_list.hpp"

namespace slurmtopo {

TopologyFile read_topology_conf(Cluster& cluster, const ConfFile& lines, NodeListReader& lists);

}  // namespace slurmtopo
