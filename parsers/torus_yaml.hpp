#pragma once

#include <optional>

#include "model/cluster.hpp"
#include "parsers/node_list.hpp"
#include "parsers/yaml_values.hpp"

namespace slurmtopo {

/// One item of `toruses`. The model keeps only its members, so its geometry is checked here.
std::optional<NodeGroup> read_torus(const Cluster& cluster, const YamlNode& item,
                                    YamlValues& values, NodeListReader& lists);

}  // namespace slurmtopo
