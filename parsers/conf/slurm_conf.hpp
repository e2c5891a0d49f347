#pragma once

#include "model/cluster/cluster.hpp"
#include "parsers/hostlist/node_list.hpp"

namespace slurmtopo {

/// The global keys and the nodes of slurm.conf.
void read_settings_and_nodes(Cluster& cluster, const ConfFile& slurm_conf, NodeListReader& lists);

/// NodeSets and partitions. They come last, because `block{b1}` needs the topology.
void read_partitions(Cluster& cluster, const ConfFile& slurm_conf, NodeListReader& lists);

}  // namespace slurmtopo
