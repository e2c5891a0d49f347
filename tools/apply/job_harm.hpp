#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/cluster/cluster.hpp"
#include "model/jobs/scheduler.hpp"
#include "model/live/live.hpp"
#include "tools/apply/change.hpp"

namespace slurmtopo::apply {

/// What a change does to the jobs that wait. The change must outlive it, and have a live state.
class JobHarm {
 public:
  explicit JobHarm(const PlannedChange& change);

  /// Why the job would fail, or could start before and may not after. Nothing if neither holds.
  std::optional<std::string> to(const LiveJob& job);

  /// The controller as it is, and the result with the dynamic nodes.
  [[nodiscard]] const Cluster& running() const { return *running_.cluster; }
  [[nodiscard]] const Cluster& coming() const { return *coming_.cluster; }

 private:
  /// The idle cluster at one side of the change, as it is for a job that is already in the queue.
  struct Side {
    Side(std::unique_ptr<Cluster> read, const PlannedChange& change);

    std::unique_ptr<Cluster> cluster;
    jobs::Scheduler scheduler;
  };

  [[nodiscard]] std::optional<std::string> lost_names(const LiveJob& job) const;
  std::optional<std::string> to_waiting(const LiveJob& job, const jobs::JobRequest& request);
  [[nodiscard]] jobs::JobRequest for_files(jobs::JobRequest request) const;
  const std::string& change_to(const std::string& partition);

  /// The controller also has what nodes report and scontrol has set; the files, what it omits.
  Side running_;
  Side deployed_;
  Side coming_;
  /// A long queue holds few distinct requests.
  std::map<std::vector<std::string>, std::optional<std::string>> by_request_;
  std::map<std::string, std::string> changes_by_partition_;
};

/// The nodes that a job runs on or names, and that `cluster` does not define.
std::vector<std::string> undefined_nodes_of(const LiveJob& job, const Cluster& cluster);

}  // namespace slurmtopo::apply
