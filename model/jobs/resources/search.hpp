#pragma once

#include "model/jobs/resources/retry.hpp"

namespace slurmtopo::jobs {

/// Searches as Slurm does for this job, in this partition.
Choice choose_nodes(const Bid& bid, Goal goal, const Candidates& candidates, bool names_nodes);

}  // namespace slurmtopo::jobs
