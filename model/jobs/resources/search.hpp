#pragma once

#include <vector>

#include "model/jobs/resources/tally.hpp"

namespace slurmtopo::jobs {

/// The nodes that a job can use, in order.
struct Candidates {
  std::vector<Offer> offers;
  std::vector<Stretch> stretches;

  [[nodiscard]] NodeSet nodes() const;
};

struct Choice {
  Obstacle obstacle;
  /// Whether Slurm finds nodes, which is all that it takes to accept a job. There may still be an
  /// obstacle to its start.
  bool is_found = false;
  /// Only where they are asked for.
  NodeSet nodes;

  [[nodiscard]] bool starts() const { return !obstacle || obstacle.cause == Cause::starts_short; }
};

/// Searches as Slurm does: in the order of its topology, and then again without the smallest nodes.
Choice choose_nodes(const Bid& bid, Goal goal, const Candidates& candidates, bool names_nodes);

/// Why not even the best of these nodes are enough; no obstacle if they may be.
Obstacle shortage_of(const Bid& bid, const Goal& goal, std::span<const Offer> offers,
                     std::span<const Stretch> stretches);

}  // namespace slurmtopo::jobs
