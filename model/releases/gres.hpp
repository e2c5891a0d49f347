#pragma once

#include "model/releases/release.hpp"

/// How releases differ in reading gres.conf and in sharing GPU nodes.
namespace slurmtopo::behaviour {

// interfaces/gres.c: _handle_autodetect_flags
inline constexpr Behaviour autodetect_nrt{.since = {23, 11}};
inline constexpr Behaviour autodetect_nvidia{.since = {24, 11}};
inline constexpr Behaviour autodetect_full{.since = {26, 5}};
// interfaces/gres.c: gres_g_node_config_load
/// Later, the controller logs an error and leaves the detecting to slurmd.
inline constexpr Behaviour autodetect_on_cloud_node_is_fatal{.until = {23, 11, 4}};
// interfaces/gres.c: _parse_gres_config
/// All of the `Flags` of a line must be those of the line before, not only the environment flags.
inline constexpr Behaviour gres_flags_compared_whole{.since = {23, 2}};
/// `Flags` is compared even where it holds no environment flag.
inline constexpr Behaviour gres_flags_always_compared{.since = {23, 2}, .until = {26, 5}};
// interfaces/gres.c: _node_config_validate
/// A node that reports a type which its `Gres=` lacks, if only in case, takes no jobs.
inline constexpr Behaviour gres_type_must_be_configured{.since = {23, 11}};
// interfaces/gres.c: _check_core_range_matches_sock
/// `Cores=` out of range or on part of a socket keeps the node out of service.
inline constexpr Behaviour gres_cores_fill_sockets{.since = {24, 11}};
/// So does `Cores=` on several sockets, unless it is on all.
inline constexpr Behaviour gres_cores_on_one_socket{.since = {25, 11}};
// slurmd/slurmd.c: _read_config
/// `Parameters=` on a node does what `SlurmdParameters` does for all.
inline constexpr Behaviour slurmd_parameters_by_node{.since = {25, 11}};
// slurmctld/node_mgr.c: _set_gpu_spec
inline constexpr Behaviour restricted_cores_per_gpu{.since = {24, 5}};
// cons_tres/job_test.c: _allocate_sc
/// Restricted cores count as used against `MaxCPUsPerNode`.
inline constexpr Behaviour restricted_cores_count_as_used{.since = {24, 11, 1},
                                                          .until = {25, 5, 3}};

}  // namespace slurmtopo::behaviour
