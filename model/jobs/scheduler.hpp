#pragma once

#include <memory>

#include "model/cluster/cluster.hpp"
#include "model/jobs/answer.hpp"
#include "model/jobs/request.hpp"
#include "model/jobs/state.hpp"

namespace slurmtopo::jobs {

struct PartitionRules;
struct Scene;

/// Says what Slurm does with a job that is submitted with sbatch, and that no other job is ahead
/// of.
///
///     const jobs::Scheduler scheduler(cluster);
///     const jobs::Answer answer = scheduler.ask(request);
///     if (answer.verdict != jobs::Verdict::starts) print(jobs::reason_of(answer, cluster));
///
/// Make one for each cluster and state, and keep it: it sorts the nodes into classes once, and a
/// question then costs microseconds. The cluster must outlive it, and both it and the request must
/// outlive an answer. It caches, so it is for one thread.
class Scheduler {
 public:
  /// For the idle cluster, without the nodes that slurm.conf keeps jobs off. No job `waits` there
  /// unless it is held.
  explicit Scheduler(const Cluster& cluster);
  /// To find the jobs whose end makes room, make another from a state without their allocations.
  /// That takes time in proportion to the nodes.
  Scheduler(const Cluster& cluster, State state);
  Scheduler(Scheduler&&) noexcept;
  Scheduler& operator=(Scheduler&&) noexcept;
  ~Scheduler();

  /// Builds no text.
  [[nodiscard]] Answer ask(const JobRequest& request) const;
  /// The same answer, with each step, the nodes that the job gets, and what was not checked.
  [[nodiscard]] Explanation explain(const JobRequest& request) const;

  /// In a partition that the caller has made, as with `rules_on_node`. It has no doubts.
  [[nodiscard]] Answer ask_in(const PartitionRules& partition, const JobRequest& request) const;

  [[nodiscard]] const Cluster& cluster() const;

 private:
  std::unique_ptr<const Scene> scene_;
};

}  // namespace slurmtopo::jobs
