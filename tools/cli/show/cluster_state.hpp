#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "tools/cli/invocation.hpp"
#include "tools/output/views/capacity.hpp"

namespace slurmtopo::commands {

/// The cluster that `show capacity` asks about: the files, with the states that slurm.conf sets
/// or, under --live, with the controller's release, states and dynamic nodes; and then --down.
class ClusterState {
 public:
  explicit ClusterState(const Invocation& invocation);

  [[nodiscard]] const Cluster& cluster() const { return *cluster_; }
  [[nodiscard]] views::PartitionStatus status_of(const Partition& partition) const;

 private:
  void ask_controller(const Invocation& invocation);

  std::unique_ptr<Cluster> cluster_;
  NodeSet unavailable_;
  std::optional<NodeSet> busy_;
  std::unordered_map<std::string, PartitionState> live_partition_states_;
};

}  // namespace slurmtopo::commands
