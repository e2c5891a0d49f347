#pragma once

#include <string_view>

#include "model/live/live.hpp"

namespace slurmtopo {

/// Adds `--name=value` to the job's options, unless the value is empty.
void add_option(LiveJob& job, std::string_view name, std::string_view value);

/// Adds the numbers of a job's request, and what it holds, from its record in
/// `scontrol -d show job`.
void add_job_details(LiveJob& job, std::string_view record);

}  // namespace slurmtopo
