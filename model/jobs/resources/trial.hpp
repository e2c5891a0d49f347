#pragma once

#include "model/jobs/resources/holds.hpp"
#include "model/jobs/resources/search.hpp"

namespace slurmtopo::jobs {

/// A cluster in one state.
struct Scene {
  Scene(const Cluster& cluster, State now);
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;
  Scene(Scene&&) = delete;
  Scene& operator=(Scene&&) = delete;
  ~Scene() = default;

  const Rules* rules;
  State state;
  NodeClasses classes;
  Holds holds;
  /// The unavailable nodes that slurm.conf itself keeps jobs off.
  NodeSet retired;
  /// Whether nothing but those is in a job's way.
  bool is_idle;
};

/// Which nodes a job is tried on.
enum class Moment : std::uint8_t {
  /// As Slurm does to accept it: all, even those that are down.
  ever,
  /// Once jobs and reservations have ended, and the nodes that are not retired are back.
  when_idle,
  now,
};

struct Trial {
  Choice choice;
  /// As in `Answer`.
  Obstacle filter;
  /// No node, or not each required one, has even the hardware and the features.
  bool has_no_nodes = false;
};

/// Looks for the nodes of a job that is within its partition's limits. With a `trace`, it also
/// names the nodes.
Trial try_nodes(const Scene& scene, const Bid& bid, const Features& features, Moment moment,
                PartitionTrace* trace);

}  // namespace slurmtopo::jobs
