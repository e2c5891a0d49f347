#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/live/live.hpp"

/// The output of Slurm's commands. Output that cannot be theirs is an `Error`.
namespace slurmtopo {

/// `scontrol show config`.
LiveConfig parse_live_config(std::string_view output);
/// `scontrol -d show node`, without -o, in which a comment could pass for a field.
std::vector<LiveNode> parse_live_nodes(std::string_view output);
/// `scontrol -o show partition`.
std::vector<LivePartition> parse_live_partitions(std::string_view output);

/// `scontrol show topoconf`: the topologies of a loaded topology.yaml, without their units.
std::vector<LiveTopology> parse_live_topology_list(std::string_view output);
/// `scontrol show topology`: fills in the units and sizes.
void parse_live_units(std::string_view output, LiveTopology& topology);

/// `scontrol show reservation`, with times in seconds since the epoch.
std::vector<LiveReservation> parse_live_reservations(std::string_view output);
/// `scontrol show licenses`.
std::vector<LiveLicense> parse_live_licenses(std::string_view output);

}  // namespace slurmtopo
