#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lint/engine/rule.hpp"
#include "model/jobs/request.hpp"

namespace slurmtopo::lint {

/// A rule that the settings suppress.
struct Ignored {
  const Rule* rule = nullptr;
  /// If any are given, only findings about these nodes alone.
  std::vector<std::string> nodes;
  /// False where other configs share the settings, and may be the ones that need it.
  bool must_be_used = false;
};

/// A job that the settings say must start.
struct RequiredJob {
  std::string name;
  jobs::JobRequest request;
};

/// Nothing here lowers or hides a fatal finding.
struct Options {
  /// Levels from the settings; none turns a rule off.
  std::map<const Rule*, std::optional<Level>> levels;
  std::vector<Ignored> ignored;
  std::vector<RequiredJob> required_jobs;
  /// Findings below it are of no interest, and the rules that have no others are not run.
  Level least = Level::note;
};

/// Runs every rule, and gives the findings in the order of their places, safe to print. The rules
/// judge a file as if Slurm read it; in a file that this release's controller never reads, nothing
/// is fatal.
std::vector<Finding> run_rules(const Cluster& cluster, const Options& options = {});

}  // namespace slurmtopo::lint
