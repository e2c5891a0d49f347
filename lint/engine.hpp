#pragma once

#include <map>
#include <optional>
#include <vector>

#include "lint/rule.hpp"

namespace slurmtopo::lint {

struct Options {
  /// Levels from the settings; none turns a rule off. Fatal findings stay as they are.
  std::map<const Rule*, std::optional<Level>> levels;
};

/// Runs every rule, and gives the findings in the order of their places. The rules judge a file
/// as if Slurm read it; in a file that this release's controller never reads, nothing is fatal.
std::vector<Finding> run_rules(const Cluster& cluster, const Options& options = {});

}  // namespace slurmtopo::lint
