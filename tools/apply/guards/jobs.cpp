#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "tools/apply/guard.hpp"
#include "tools/apply/guards/reservations.hpp"
#include "tools/apply/guards/running_jobs.hpp"
#include "tools/apply/job_harm.hpp"

namespace slurmtopo::apply {
namespace {

struct Harm {
  std::string reason;
  std::string_view job_state;
  auto operator<=>(const Harm&) const = default;
};

std::string job_list(const std::vector<const LiveJob*>& jobs) {
  std::vector<std::string> ids(jobs.size());
  std::ranges::transform(jobs, ids.begin(), &LiveJob::id);
  return fmt::format("{} {} {}", to_lower(jobs.front()->state), jobs.size() == 1 ? "job" : "jobs",
                     some_ids(std::move(ids)));
}

/// After a reconfigure, scontrol prints the size of `-N4` as it prints its guess for `-n4`:
/// slurmctld/job_mgr.c, _pack_default_job_details. The change must be safe for both.
std::optional<std::string> harm_to_waiting(const LiveJob& job, JobHarm& harm) {
  const auto gives_nodes = [](const std::string& option) { return option.starts_with("--nodes="); };
  auto reason = harm.to(job);
  if (reason || std::ranges::any_of(job.options, gives_nodes)) return reason;
  LiveJob sized = job;
  sized.options.push_back(fmt::format("--nodes={}", job.min_nodes));
  return harm.to(sized);
}

std::optional<Objection> check_jobs(const PlannedChange& change) {
  if (change.live == nullptr || (change.live->jobs.empty() && change.live->reservations.empty()))
    return std::nullopt;
  JobHarm harm(change);
  RunningJobHarm running_harm(change, harm.running(), harm.coming());
  std::map<Harm, std::vector<const LiveJob*>> harmed;
  std::size_t count = 0;
  for (const LiveJob& job : change.live->jobs) {
    if (auto reason = job.is_pending() ? harm_to_waiting(job, harm) : running_harm.to(job)) {
      harmed[{std::move(*reason), job.state}].push_back(&job);
      ++count;
    }
  }
  Objection objection{.help =
                          "wait for such a job to end or cancel it; if it is pending, 'scontrol "
                          "update' can change what it asks for"};
  for (const LiveReservation& each : change.live->reservations) {
    if (const auto reason = harm_to_reservation(each, *change.live, harm.running(), harm.coming()))
      objection.details.push_back(fmt::format("reservation {}: {}", quote(each.name), *reason));
  }
  std::vector<std::string> victims;
  if (count > 0) victims.push_back(counted(count, "job"));
  if (!objection.details.empty())
    victims.push_back(counted(objection.details.size(), "reservation"));
  if (victims.empty()) return std::nullopt;
  objection.message = fmt::format("this could harm {}, and undoing it would not repair that",
                                  fmt::join(victims, " and "));
  for (const auto& [cause, jobs] : harmed) {
    objection.details.push_back(fmt::format("{}: {}", job_list(jobs), cause.reason));
  }
  return objection;
}

}  // namespace

const Guard guards::jobs{.name = "jobs", .check = check_jobs};

}  // namespace slurmtopo::apply
