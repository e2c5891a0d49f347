#pragma once

#include "model/releases/release.hpp"

/// Faults that Slurm's changelog lists as fixed. Each counts from the first version of the release
/// that got the fix.
namespace slurmtopo::behaviour {

// eval_nodes_block.c: eval_nodes_block
inline constexpr Behaviour block_search_reads_out_of_bounds{{24, 5}, {24, 5, 1}};
inline constexpr Behaviour block_test_of_no_nodes_crashes{{25, 11}, {25, 11, 3}};
inline constexpr Behaviour segments_are_slow_on_short_blocks{{25, 11}, {25, 11, 6}};
// eval_nodes_tree.c: _topo_compare_switches
inline constexpr Behaviour switch_distances_are_wrong{{24, 5}, {24, 5, 3}};
// eval_nodes_tree.c: _eval_nodes_topo
inline constexpr Behaviour tree_exceeds_most_nodes{{25, 5}, {25, 5, 1}};
// slurmctld/job_mgr.c: job_array_split
inline constexpr Behaviour block_job_arrays_crash{{25, 11}, {25, 11, 2}};
// slurmctld/node_mgr.c: load_all_node_state, reset_node_topology
inline constexpr Behaviour power_saving_spoils_topology{{25, 11}, {25, 11, 3}};
// cons_tres/job_test.c: _job_test
inline constexpr Behaviour tree_leaks_on_node_counts{{26, 5}, {26, 5, 1}};
// serializer_yaml.c: serialize_p_string_to_data
/// 25.05 has it too, and got no fix.
inline constexpr Behaviour yaml_must_not_fill_a_page{{25, 5}, {25, 11, 6}};

}  // namespace slurmtopo::behaviour
