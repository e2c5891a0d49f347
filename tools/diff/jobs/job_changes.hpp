#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "model/cluster/cluster.hpp"
#include "model/jobs/answer.hpp"

namespace slurmtopo::plan {

/// How many of a site's jobs are likely to resemble a request, the most first.
enum class Rarity : std::uint8_t {
  /// It has no option but its partition.
  plain,
  ordinary,
  /// It has an option that few jobs have, such as `--cores-per-socket`.
  special,
  /// It names a feature or a node. Each rack that goes may add one of these.
  named,
};

/// A request that starts with one config and not with the other, on the idle cluster.
struct JobExample {
  /// Empty where it names none.
  std::string partition;
  /// For sbatch.
  std::string options;
  /// With the config in which it does not start.
  jobs::Verdict verdict = jobs::Verdict::refused;
  std::string reason;
  Rarity rarity = Rarity::ordinary;
};

struct JobChanges {
  /// Both are in the order of `Rarity`.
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
