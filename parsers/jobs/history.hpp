#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/jobs/request.hpp"
#include "model/releases/release.hpp"

namespace slurmtopo {

/// One job of a history.
struct PastJob {
  std::uint32_t line = 0;
  /// Empty where the history has none.
  std::string id;
  /// sacct records totals, and not the options behind them. These are the requests that the job
  /// may have made, the likeliest first. Empty if it cannot be read.
  std::vector<jobs::JobRequest> readings;
  /// Why it cannot be, in words that many rows share.
  std::string fault;
  /// sacct records a default as if the job had asked for it. These say where that may be so.
  bool may_have_default_time = false;
  bool may_have_default_memory = false;
  /// The recorded totals; 0 where there are none.
  jobs::Count nodes = 0;
  jobs::Count cpus = 0;
  jobs::Count gpus = 0;
  jobs::Count memory = 0;
};

/// Reads what `sacct -P` prints, or a line of sbatch options for each job. Job steps are passed
/// over. Text that is neither, or holds no job, is an `Error` that starts with `name`.
/// Returns phrases for what the history leaves out.
std::vector<std::string> read_history(std::string_view text, std::string_view name,
                                      const Release& release,
                                      const std::function<void(const PastJob&)>& visit);

}  // namespace slurmtopo
