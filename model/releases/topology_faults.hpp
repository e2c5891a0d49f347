#pragma once

#include "model/releases/release.hpp"

/// Faults that Slurm's changelog lists as fixed. Each counts from the first version of the release
/// that got the fix.
namespace slurmtopo::behaviour {

inline constexpr Behaviour block_search_reads_out_of_bounds{{24, 5}, {24, 5, 1}};
inline constexpr Behaviour switch_distances_are_wrong{{24, 5}, {24, 5, 3}};
inline constexpr Behaviour tree_exceeds_most_nodes{{25, 5}, {25, 5, 1}};
inline constexpr Behaviour block_job_arrays_crash{{25, 11}, {25, 11, 2}};
inline constexpr Behaviour block_test_of_no_nodes_crashes{{25, 11}, {25, 11, 3}};
inline constexpr Behaviour power_saving_spoils_topology{{25, 11}, {25, 11, 3}};
inline constexpr Behaviour segments_are_slow_on_short_blocks{{25, 11}, {25, 11, 6}};
inline constexpr Behaviour tree_leaks_on_node_counts{{26, 5}, {26, 5, 1}};
/// 25.05 has it too, and got no fix.
inline constexpr Behaviour yaml_must_not_fill_a_page{{25, 5}, {25, 11, 6}};

}  // namespace slurmtopo::behaviour
