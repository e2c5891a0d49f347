#pragma once

#include <span>

#include "model/jobs/resources/tally.hpp"

namespace slurmtopo::jobs {

/// Slurm hands out tasks, cores and memory only after it has chosen the nodes, and tries no others
/// if that fails. The job is then accepted, and does not start.
Obstacle hand_out(const Bid& bid, std::span<const Offer> offers, std::span<const Taken> taken);

}  // namespace slurmtopo::jobs
