#pragma once

#include "model/releases/release.hpp"

/// How releases differ in choosing the nodes of a job.
namespace slurmtopo::behaviour {

// select_linear.c: _job_test_topo
inline constexpr Behaviour linear_select_follows_tree{.until = {24, 5}};
// eval_nodes_block.c: eval_nodes_block
inline constexpr Behaviour segment_option{.since = {24, 5}};
inline constexpr Behaviour segment_may_exceed_block{.since = {25, 11}};
inline constexpr Behaviour segment_above_job_size_is_ignored{.since = {26, 5}};
// common/slurm_opt.c: _validate_segment_size
/// salloc and its kin refuse other jobs, whatever the topology. Earlier, only blocks did.
inline constexpr Behaviour segment_must_divide_any_job{.since = {26, 5}};
// common_topo.c: common_topo_choose_nodes
/// After a failed search Slurm tries again without one node. Earlier, without all that it took.
inline constexpr Behaviour search_sets_aside_one_node{.since = {24, 11, 4}};
/// Earlier, that node is one that it took.
inline constexpr Behaviour search_sets_aside_any_node{.since = {25, 11}};
// cons_tres/job_test.c: _get_one_res
inline constexpr Behaviour one_node_job_skips_tree{.since = {26, 5}};

}  // namespace slurmtopo::behaviour
