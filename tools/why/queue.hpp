#pragma once

#include <string_view>
#include <vector>

#include "model/cluster/cluster.hpp"
#include "model/jobs/answer.hpp"
#include "model/live/live.hpp"

namespace slurmtopo::why {

/// The waiting jobs that Slurm tries before some job, and that want nodes of its partitions.
struct JobsAhead {
  /// In Slurm's order.
  std::vector<const LiveJob*> jobs;
  /// Those of their partitions. Only backfill gives them to a later job.
  NodeSet claimed;
  /// False for a new job whose priority would depend on weights: it may pass some of them.
  bool is_sure = true;
};

/// `queued` is null for a job that is not yet submitted. Only jobs of the same reservation count.
JobsAhead jobs_ahead(const jobs::Explanation& explanation, const LiveJob* queued,
                     std::string_view reservation, const LiveState& live, const Cluster& cluster);

/// Whether its reason shows that only other jobs are in its way.
bool competes_for_nodes(const LiveJob& job);

}  // namespace slurmtopo::why
