#pragma once

#include "model/release.hpp"

/// How releases differ in choosing the nodes of a job.
namespace slurmtopo::behaviour {

inline constexpr Behaviour selects_linearly_by_default{.until = {23, 11}};
inline constexpr Behaviour linear_select_follows_tree{.until = {24, 5}};
inline constexpr Behaviour segment_option{.since = {24, 5}};
inline constexpr Behaviour segment_may_exceed_block{.since = {25, 11}};
inline constexpr Behaviour segment_above_job_size_is_ignored{.since = {26, 5}};
/// After a failed search Slurm sets aside one node and tries again; before, all that it had taken.
inline constexpr Behaviour search_retries_node_by_node{.since = {25, 11}};
inline constexpr Behaviour one_node_job_skips_tree{.since = {26, 5}};

}  // namespace slurmtopo::behaviour
