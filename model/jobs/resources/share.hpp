#pragma once

#include "model/jobs/resources/offer.hpp"

namespace slurmtopo::jobs {

/// What a job would use of an offer, once its tasks and GRES are matched.
struct Share {
  /// 0 if it can use nothing.
  Count cpus = 0;
  Count cores = 0;
  Count tasks = 0;
  /// The least CPUs that go with its GRES; 0 where none do.
  Count gres_cpus = 0;
  GresCounts gres{};

  bool operator==(const Share&) const = default;
};

/// How far a search has come.
struct Progress {
  /// How many nodes it needs at least.
  Count nodes_left = 1;
  GresCounts gres_taken{};
  /// At first Slurm looks for nodes that have CPUs in proportion to their GRES.
  bool is_first_pass = false;
};

Share share_of(const Bid& bid, const Offer& offer, const Progress& progress);

}  // namespace slurmtopo::jobs
