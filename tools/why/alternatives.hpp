#pragma once

#include <string>
#include <vector>

#include "model/jobs/scheduler.hpp"

namespace slurmtopo::why {

struct Alternative {
  jobs::JobRequest request;
  /// How it differs: "less memory".
  std::string change;
};

/// A few requests that are near a job that does not start, and that the scheduler says do.
std::vector<Alternative> alternatives_to(const jobs::JobRequest& request,
                                         const jobs::Answer& answer,
                                         const jobs::Scheduler& scheduler);

}  // namespace slurmtopo::why
