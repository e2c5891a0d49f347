#pragma once

#include "model/releases/release.hpp"

/// How releases differ in what they make of slurm.conf, beyond the names in
/// model/schema/key_table.hpp.
namespace slurmtopo::behaviour {

inline constexpr Behaviour always{};
inline constexpr Behaviour in_no_release{.until = {}};
// common/read_config.c: _validate_and_set_defaults
/// Before, the defaults are select/linear and priority/basic.
inline constexpr Behaviour cons_tres_and_multifactor_by_default{.since = {23, 11}};
/// Most kinds lost their "none" plugin, and take any name with "none" in it for no plugin.
inline constexpr Behaviour none_means_no_plugin{.since = {23, 11}};
/// Only "none" and "default" themselves, in any case, stand for topology/flat.
inline constexpr Behaviour topology_aliases{.since = {25, 5}};
/// The job_container plugins under their new name.
inline constexpr Behaviour namespace_plugins{.since = {25, 11}};
inline constexpr Behaviour linear_refuses_tree{.since = {24, 5}};
inline constexpr Behaviour global_suspend_time_is_checked{.since = {23, 2}};
/// Before, a MaxNodeCount of 0 is the same as none.
inline constexpr Behaviour max_node_count_can_be_zero{.since = {23, 2}};
inline constexpr Behaviour gpu_usage_is_tracked{.since = {23, 2}};
inline constexpr Behaviour unkillable_follows_messages{.since = {24, 5}};
// common/read_config.c: debug_str2flags
inline constexpr Behaviour debug_flag_for_any_jobcomp{.since = {23, 2}};
inline constexpr Behaviour work_queue_flag_means_conmgr{.since = {24, 11}, .until = {26, 5}};
// common/read_config.c: _parse_partitionname
/// `Exclusive=`, and `ExclusiveTopo` gives whole nodes.
inline constexpr Behaviour exclusive_key{.since = {26, 5}};
// interfaces/auth.c: auth_g_init; interfaces/cred.c: cred_g_init
/// `AuthType=munge`, `CredType=munge` and `CredType=auth/slurm`.
inline constexpr Behaviour auth_prefix_is_optional{.since = {23, 11}};
// interfaces/tls.c: tls_g_init
inline constexpr Behaviour tls_type_is_a_list{.until = {25, 5}};
// slurmctld/controller.c: main
inline constexpr Behaviour route_plugins{.until = {23, 11}};
inline constexpr Behaviour route_failure_is_fatal{.since = {23, 2}};
/// Later, only priority/multifactor loads it.
inline constexpr Behaviour controller_loads_site_factor{.since = {23, 2}, .until = {23, 11}};
/// Before, only where power saving is set up.
inline constexpr Behaviour exclusions_are_always_read{.since = {26, 5}};
// interfaces/select.c: select_g_init
/// SelectType must be the plugin's own name. Later, the name of its file works too.
inline constexpr Behaviour select_name_is_compared{.until = {25, 5}};
// slurmctld/read_config.c: read_slurm_conf
inline constexpr Behaviour jobcomp_failure_is_fatal{.since = {23, 2}};
/// Before, only job_container/tmpfs needs it.
inline constexpr Behaviour every_namespace_needs_contain{.since = {25, 11}};
inline constexpr Behaviour step_manager{.since = {24, 5}};
// node_features_helpers.c: _parse_feature
inline constexpr Behaviour helper_feature_lists{.since = {23, 2}};
// interfaces/cgroup.c: cgroup_g_init
inline constexpr Behaviour cgroups_can_be_disabled{.since = {24, 5}};
// select_cons_tres.c: select_p_node_init
/// select/cons_tres takes an empty SelectTypeParameters for CR_Core_Memory.
inline constexpr Behaviour empty_select_parameters_are_default{.until = {24, 5}};
// common/read_config.c: _parse_partitionname
/// Later, the test for GANG hides the test for a bad value.
inline constexpr Behaviour partition_preempt_mode_is_checked{.until = {24, 11}};
// slurmctld/licenses.c: _build_license_list
inline constexpr Behaviour license_count_after_equals{.since = {23, 11}};
inline constexpr Behaviour license_alternatives{.since = {25, 5}};
// slurmctld/rate_limit.c: rate_limit_init
inline constexpr Behaviour rate_limits_are_checked{.since = {25, 11, 1}};
// conmgr/workers.c: workers_init
inline constexpr Behaviour conmgr_threads_are_checked{.since = {24, 11}, .until = {25, 5}};
// conmgr/conmgr.c: conmgr_set_params
inline constexpr Behaviour conmgr_connections_are_checked{.since = {24, 11}, .until = {26, 11}};
// common/workerpool.c: _parse_params
inline constexpr Behaviour worker_pool{.since = {26, 11}};
// common/read_config.c: _health_node_state
inline constexpr Behaviour health_check_only_stands_alone{.since = {26, 5}};
// slurmctld/controller.c: _init_tres
inline constexpr Behaviour cray_burst_buffer_tres_is_refused{.until = {24, 5}};
// slurmctld/read_config.c: _build_single_partitionline_info
/// QOS, AllowQos and DenyQos on a partition must name what the database holds.
inline constexpr Behaviour partition_qos_must_exist{.since = {25, 11}};
// priority_multifactor.c: _decay_thread
/// Without Fair Tree, priority/multifactor walks the tree of accounts, which only a database gives.
inline constexpr Behaviour classic_fair_share_needs_database{.since = {23, 11, 6},
                                                             .until = {25, 11}};
// slurmctld/read_config.c: _build_all_partitionline_info
inline constexpr Behaviour needs_nodes_and_partitions{.until = {23, 2, 6}};
// common/node_conf.c: create_node_record_at
/// At most 65,536, also in MaxNodeCount.
inline constexpr Behaviour node_limit{.since = {24, 11}};
/// The nodes past MaxNodeCount are left out. In other releases the controller stops.
inline constexpr Behaviour surplus_nodes_are_dropped{.since = {23, 11}, .until = {24, 11}};
// slurmctld/node_mgr.c: _validate_nodes_vs_nodeset
inline constexpr Behaviour node_set_names_must_be_free{.since = {24, 11}};
// slurmctld/read_config.c: nodespec_to_hostlist
inline constexpr Behaviour node_set_takes_all{.since = {23, 2}};
/// Once a partition uses the NodeSet.
inline constexpr Behaviour bad_node_set_hostlist_crashes{.since = {23, 11}, .until = {25, 11}};
// slurmctld/power_save.c: _parse_exc_nodes
/// In SuspendExcNodes, once Slurm reads it.
inline constexpr Behaviour bad_exclusion_hostlist_crashes{.since = {24, 5}};
// common/node_conf.c: state_str2int
inline constexpr Behaviour external_nodes{.since = {25, 5}};
// common/node_conf.c: expand_nodeline_info
/// A line needs an address for each node, and may have more. Otherwise it needs one for each, or
/// one for all. Up to 24.05 this is a build option: 22.05 is taken as Debian 12 builds it.
inline constexpr Behaviour needs_an_address_for_each_node{.since = {23, 2}, .until = {24, 11}};
inline constexpr Behaviour hostname_count_is_checked{.since = {23, 2}};
// common/read_config.c: _parse_nodename
/// Later, CPUs may also count sockets.
inline constexpr Behaviour cpus_must_count_cores_or_threads{.until = {23, 2}};
// common/node_conf.c: _select_spec_cores
/// CoreSpecCount takes a core from each socket in turn. Before, it is taken to fill sockets.
inline constexpr Behaviour spec_cores_spread_over_sockets{.since = {23, 2}};

}  // namespace slurmtopo::behaviour
