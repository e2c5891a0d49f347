#pragma once

#include "model/cluster/cluster.hpp"
#include "parsers/hostlist/node_list.hpp"
#include "parsers/topology/yaml_values.hpp"

namespace slurmtopo {

/// Adds one item of `toruses`, and reports a geometry that Slurm refuses.
void read_torus(const Cluster& cluster, const YamlNode& item, YamlValues& values,
                NodeListReader& lists, Topology& topology);

}  // namespace slurmtopo
