#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/cluster/cluster.hpp"
#include "model/jobs/answer.hpp"

namespace slurmtopo::plan {

/// A request that starts with one config and not with the other, on the idle cluster.
struct JobExample {
  /// Empty where it names none.
  std::string partition;
  /// For sbatch.
  std::string options;
  /// With the config in which it does not start.
  jobs::Verdict verdict = jobs::Verdict::refused;
  std::string reason;
};

struct JobChanges {
  std::vector<JobExample> lost;
  std::vector<JobExample> gained;
  /// Phrases for what may break other jobs.
  std::set<std::string> not_checked;
};

struct Diff;

/// For each partition that `diff` touches, the smallest request for each thing that shrinks or
/// grows; for every partition, if the releases differ. Both configs must start.
JobChanges find_job_changes(const Cluster& before, const Cluster& after, const Diff& diff);

}  // namespace slurmtopo::plan
