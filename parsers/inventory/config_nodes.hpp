#pragma once

#include <string_view>

#include "model/cluster/cluster.hpp"
#include "model/inventory/inventory.hpp"
#include "parsers/inventory/options.hpp"

namespace slurmtopo::inventory {

/// Whether a field is `feature:PREFIX` or a part of the node's name: all that slurm.conf offers.
bool is_config_field(std::string_view field);

/// Takes the nodes of slurm.conf for an inventory.
void read_config_nodes(const Cluster& cluster, const ReadOptions& options, Inventory& inventory);

}  // namespace slurmtopo::inventory
