#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/cluster/cluster.hpp"

namespace slurmtopo::plan {

/// Jobs of a history that fare alike.
struct ReplayGroup {
  /// Without numbers: "MaxTime".
  std::string cause;
  std::uint64_t jobs = 0;
  /// The rest is about the first of them. Its id and its options may be empty.
  std::uint32_t line = 0;
  std::string id;
  std::string options;
  std::string reason;
};

/// What a new config does to the jobs of a history. Each list has its largest group first.
struct Replay {
  std::string file;
  std::uint64_t jobs = 0;
  std::uint64_t starting = 0;
  /// They start with the old config, and not with the new one.
  std::vector<ReplayGroup> lost;
  std::vector<ReplayGroup> starting_with_neither;
  std::vector<ReplayGroup> not_judged;
  /// Phrases for what the history leaves out.
  std::vector<std::string> not_checked;
};

std::uint64_t jobs_in(const std::vector<ReplayGroup>& groups);

/// Each job is judged alone, on the idle cluster. `history` is as `read_history` takes it.
Replay replay_history(std::string_view history, std::string file, const Cluster& before,
                      const Cluster& after);

}  // namespace slurmtopo::plan
