#pragma once

#include <memory>

#include "model/live/live.hpp"
#include "tools/cli/invocation.hpp"
#include "tools/output/views/capacity.hpp"
#include "tools/output/views/node_states.hpp"

namespace slurmtopo::commands {

/// Names the dynamic nodes whose place in a topology is not known, if there are any.
void note_unchecked_members(const LiveState& live, Console& console);

/// The cluster that a view is of: the files, with the states that slurm.conf sets or, under --live,
/// with the controller's release, states and dynamic nodes.
class ClusterState {
 public:
  enum class Focus : std::uint8_t {
    /// Each value keeps its line.
    files,
    /// Nodes are where scontrol has put them, even if no line is left to show for their values.
    places,
  };

  ClusterState(const Invocation& invocation, std::unique_ptr<Cluster> files, Focus focus);

  [[nodiscard]] const Cluster& cluster() const { return *cluster_; }

  [[nodiscard]] const views::NodeStates& states() const { return states_; }

  /// As if these nodes were down too.
  void take_down(const NodeSet& nodes) { unavailable_ = unavailable_ | nodes; }
  [[nodiscard]] views::PartitionStatus status_of(const Partition& partition) const;

 private:
  void read_states_in_files();
  void ask_controller(const Invocation& invocation, Focus focus);
  void read_live_states(const LiveState& live);
  void compare_topologies(const LiveState& live, Console& console);

  std::unique_ptr<Cluster> cluster_;
  views::NodeStates states_;
  NodeSet unavailable_;
  NodeSet in_use_;
};

}  // namespace slurmtopo::commands
