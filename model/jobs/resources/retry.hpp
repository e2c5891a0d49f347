#pragma once

#include <functional>
#include <span>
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

/// One of orders.hpp.
using Order = std::function<bool(const Goal&, std::vector<Stretch>, Tally&)>;

/// Tries an order, and then again without the smallest nodes. A failure has no obstacle.
Choice retry(const Bid& bid, const Goal& goal, Candidates candidates, const Order& order,
             bool names_nodes);

/// What comes of the nodes that an attempt has taken.
Choice settle(const Bid& bid, std::span<const Offer> offers, std::vector<Taken>& taken,
              bool names_nodes);

/// Why not even the best of these nodes are enough; no obstacle if they may be.
Obstacle shortage_of(const Bid& bid, const Goal& goal, std::span<const Offer> offers,
                     std::span<const Stretch> stretches);

}  // namespace slurmtopo::jobs
