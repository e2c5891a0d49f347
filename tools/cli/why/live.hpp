#pragma once

#include <functional>
#include <string_view>

#include "model/jobs/answer.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/invocation.hpp"

/// `why` on a controller.
namespace slurmtopo::commands {

/// "17", "17_3", "17_[4-9]" or "17+1".
bool is_job_id(std::string_view word);

/// Prints the answer for each operand, which are all job ids. The verdict is the worst of them.
jobs::Verdict why_for_jobs(const Invocation& invocation);

/// Prints the answer for a job that is not yet submitted, which `read` gives for a release.
jobs::Verdict why_live(const Invocation& invocation,
                       const std::function<jobs::JobRequest(const Release&)>& read);

}  // namespace slurmtopo::commands
