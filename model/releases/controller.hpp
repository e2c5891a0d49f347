#pragma once

#include "model/releases/release.hpp"

/// How releases differ in what their commands report, and in what a reconfigure can change.
namespace slurmtopo::behaviour {

// squeue/print.c: _print_job_segment_size
inline constexpr Behaviour squeue_prints_segments{.since = {25, 5}};
// slurmctld/controller.c: _try_to_reconfig
/// A new process reads the files, so nodes and plugins can change, and BOOT_TIME does.
inline constexpr Behaviour reconfigure_starts_afresh{.since = {23, 11}};
// common/slurm_protocol_common.h: SLURM_MIN_PROTOCOL_VERSION
/// Earlier, of the two before it.
inline constexpr Behaviour reads_state_of_three_releases{.since = {24, 11}};
// slurmctld/node_mgr.c: load_all_node_state
/// While it is powered up, a cloud node keeps a `Topology=` that scontrol gave it.
inline constexpr Behaviour cloud_node_keeps_its_placement{.since = {25, 11}};
// common/fetch_config.c: new_config_response
inline constexpr Behaviour configless_serves_topology_yaml{.since = {25, 5, 2}};
// common/hostlist.c: hostlist_create_client
/// Earlier, a name with '{' that calls no hostlist function is printed as it is.
inline constexpr Behaviour hostnames_refuses_unknown_function{.since = {25, 5}};
// topology_block.c: _print_topo_record
inline constexpr Behaviour lists_aggregates_and_sizes{.since = {24, 11}};
// tree/switch_record.c: switch_record_validate
/// Later releases list the defined nodes of a leaf switch, sorted and folded.
inline constexpr Behaviour lists_leaves_as_written{.until = {25, 5}};

}  // namespace slurmtopo::behaviour
