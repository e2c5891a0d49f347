#pragma once

#include "model/releases/release.hpp"

/// How running controllers differ in what they report, and in what a reconfigure can change.
namespace slurmtopo::behaviour {

// squeue/print.c: _print_job_segment_size
inline constexpr Behaviour squeue_prints_segments{.since = {25, 5}};
// slurmctld/controller.c: _try_to_reconfig
/// A new process reads the files, so nodes and plugins can change, and BOOT_TIME does.
inline constexpr Behaviour reconfigure_starts_afresh{.since = {23, 11}};
// slurmctld/node_mgr.c: load_all_node_state
/// While it is powered up, a cloud node keeps a `Topology=` that scontrol gave it.
inline constexpr Behaviour cloud_node_keeps_its_placement{.since = {25, 11}};
// common/fetch_config.c: new_config_response
inline constexpr Behaviour configless_serves_topology_yaml{.since = {25, 5, 2}};

}  // namespace slurmtopo::behaviour
