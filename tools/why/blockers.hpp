#pragma once

#include <cstddef>
#include <vector>

#include "model/jobs/answer.hpp"
#include "parsers/scontrol/live_jobs.hpp"

namespace slurmtopo::why {

/// Running jobs whose end lets a job start, as the model has confirmed.
struct Blockers {
  /// Places in `Occupancy::holders`, ascending. Empty if the end of all would not do.
  std::vector<std::size_t> holders;
  /// Whether every smaller set was ruled out. On a large cluster, the search stops before that.
  bool are_fewest = false;
};

/// For a job that waits; `now` is what the model says of it.
Blockers find_blockers(const jobs::JobRequest& request, const jobs::Explanation& now,
                       const Occupancy& occupancy, const Cluster& cluster);

}  // namespace slurmtopo::why
