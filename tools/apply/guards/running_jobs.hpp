#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "tools/apply/change.hpp"
#include "tools/apply/guards/preemption.hpp"

namespace slurmtopo::apply {

/// What a change may do to the jobs that have nodes. Only what is known to be harmless passes.
class RunningJobHarm {
 public:
  /// `running` is the controller as it is, and `coming` the result with the dynamic nodes. All
  /// three must outlive it.
  RunningJobHarm(const PlannedChange& change, const Cluster& running, const Cluster& coming);

  std::optional<std::string> to(const LiveJob& job);

 private:
  void judge_setting(const LiveDifference& difference);
  void judge_cgroup_key(const LiveDifference& difference);
  void judge_file(const LiveDifference& difference);
  void judge_node(const LiveDifference& difference);
  void judge_partition(const LiveDifference& difference);
  void judge_node_states();
  void endanger_nodes(std::string_view state, const std::string& reason);
  [[nodiscard]] std::optional<std::string> harm_by_overtime(const LiveJob& job,
                                                            const std::string& partition) const;

  const PlannedChange* change_;
  const Cluster* running_;
  const Cluster* coming_;
  PreemptionChange preemption_;
  /// The first reason that was found for each.
  std::optional<std::string> to_all_;
  std::optional<std::string> to_reserved_;
  std::map<std::string, std::string> by_partition_;
  std::unordered_map<std::string, std::string> by_node_;
  /// For the jobs that hold GRES.
  std::unordered_map<std::string, std::string> by_gres_node_;
};

}  // namespace slurmtopo::apply
