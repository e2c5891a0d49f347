#pragma once

#include <array>

#include "model/jobs/admission/demand.hpp"
#include "model/jobs/resources/node_classes.hpp"

namespace slurmtopo::jobs {

/// One for each of `Demand::gres`.
using GresCounts = std::array<Count, most_gres>;

/// A job in one partition, with that partition's defaults.
struct Bid {
  /// Slurm looks at nodes in two ways: to accept a job, and to start it.
  enum class Purpose : std::uint8_t { accept, start };

  Bid(const Rules& cluster, const PartitionRules& in, Demand job, Purpose why);

  const Rules* rules;
  const PartitionRules* partition;
  Demand demand;
  Purpose purpose;
  /// What `--cpus-per-gpu` or its default comes to, on a node and in all.
  Count gres_cpus_per_node = 0;
  Count gres_cpus = 0;
  Count counted_cpus_per_gpu = 0;
  bool has_cpus_per_gpu = false;
  bool has_job_gres = false;
  /// The job has no memory option but for its GPUs.
  bool takes_memory_by_gpu = false;
};

/// The most that one node can give a job.
struct Offer {
  const Room* room = nullptr;
  Count cpus = 0;
  /// Those that the CPUs lie on.
  Count cores = 0;
  /// How many of a core's CPUs the job uses.
  Count cpus_per_core = 1;
  /// Before the job's own limits.
  Count free_cpus = 0;
  GresCounts gres{};
  /// The most of each that the job could use there; 0 for no such limit.
  GresCounts gres_limits{};
  Count gpus = 0;
  /// Its CPUs times any GPUs, before a search cuts them.
  Count worth = 0;
  /// Lower is taken first: by `Weight`, and then by the most GPUs.
  std::uint64_t rank = 0;
};

/// The first, coarse check of a node, busy or not.
Obstacle check_hardware(const Demand& job, const Room& room);

/// Fills in `offer`, or says why the node has none. The obstacle has no span.
Obstacle make_offer(const Bid& bid, const Room& room, Offer& offer);

}  // namespace slurmtopo::jobs
