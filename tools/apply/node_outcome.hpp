#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/cluster/cluster.hpp"
#include "model/live/live.hpp"

/// Judges what a reconfigure has done to the nodes.
namespace slurmtopo::apply {

/// A reconfigure, and what is known from before it.
struct NodeWatch {
  const Cluster& before;
  const Cluster& after;
  const LiveState& earlier;
  /// Whether a program that runs on the nodes changes, such as a prolog or a health check.
  bool changes_programs = false;
  /// Nodes that were invalid through a change that failed, and so have no excuse.
  std::set<std::string> made_invalid;
};

/// Each list points into the nodes that were judged.
struct NodeOutcome {
  using Nodes = std::vector<const LiveNode*>;
  /// The controller has refused their registration.
  Nodes invalid;
  /// Drained otherwise, for a reason that the change may have given.
  Nodes drained;
  /// Drained by an admin or a health check.
  Nodes drained_by_others;
  /// Their slurmd worked before, and has not registered again.
  Nodes silent;
  /// The same, where the change is not the cause or may not be.
  Nodes unchecked;
};

NodeOutcome judge_nodes(const NodeWatch& watch, const std::vector<LiveNode>& now);

/// Whether its slurmd runs, and is expected to register after a reconfigure.
bool has_working_slurmd(const LiveNode& node);

std::vector<std::string_view> names_of(const NodeOutcome::Nodes& nodes);

}  // namespace slurmtopo::apply
