#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/cluster/cluster.hpp"
#include "model/live/live.hpp"

namespace slurmtopo::apply {

/// What going from one cluster to another does to jobs. All three must outlive it.
class JobHarm {
 public:
  /// `deployed` tells what slurm.conf has given so far from what the nodes report themselves.
  JobHarm(const Cluster& running, const Cluster& coming, const Cluster& deployed)
      : running_(&running), coming_(&coming), deployed_(&deployed) {}

  /// Why the job would fail or never start. Nothing if it would not, or cannot start as it is.
  std::optional<std::string> to(const LiveJob& job);

 private:
  [[nodiscard]] std::optional<std::string> to_request(LiveJob job) const;

  const Cluster* running_;
  const Cluster* coming_;
  const Cluster* deployed_;
  /// A long queue holds few distinct requests.
  std::map<std::string, std::optional<std::string>> by_request_;
};

/// The nodes that a job runs on or names, and that `cluster` does not define.
std::vector<std::string> undefined_nodes_of(const LiveJob& job, const Cluster& cluster);

}  // namespace slurmtopo::apply
