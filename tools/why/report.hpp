#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/output/json_text.hpp"
#include "tools/output/palette.hpp"
#include "tools/why/alternatives.hpp"

namespace slurmtopo::why {

/// All that `slurmtopo why` says about one job. It points into the request and the scheduler.
struct Report {
  Report(const jobs::JobRequest& job, const jobs::Scheduler& scheduler);

  const Cluster* cluster;
  const jobs::JobRequest* request;
  jobs::Explanation explanation;
  std::string reason;
  std::vector<Alternative> alternatives;
  /// The running jobs whose end makes room.
  std::vector<std::uint64_t> blocking_jobs;
};

/// `more` stands before the alternatives.
std::string report_text(const Report& report, const Palette& palette, std::string_view more = {});
Json report_json(const Report& report);

}  // namespace slurmtopo::why
