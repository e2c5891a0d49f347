#include "tools/apply/rehearsal/refusals.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "model/base/text.hpp"

namespace slurmtopo::apply::rehearsal {
namespace {

Objection objection_for_jobs(const Losses& losses) {
  // Slurm's reasons count as alike if only their numbers differ. The first job's is shown.
  std::map<std::string, std::pair<const JobLoss*, std::vector<std::string>>> alike;
  for (const JobLoss& loss : losses.jobs) {
    std::string words = loss.kind + " " + loss.fate;
    std::erase_if(words, is_digit);
    auto& [first, ids] = alike[words];
    if (ids.empty()) first = &loss;
    ids.push_back(loss.id);
  }
  std::vector<std::string> harmed;
  if (!losses.jobs.empty()) harmed.push_back(counted(losses.jobs.size(), "job"));
  if (!losses.reservations.empty())
    harmed.push_back(counted(losses.reservations.size(), "reservation"));
  Objection objection{
      .message =
          fmt::format("a rehearsal on a second slurmctld harmed {}", fmt::join(harmed, " and ")),
      .details = losses.reservations,
      .help =
          "wait for them to end, or change them with 'scontrol update'; the cause may be an "
          "edit that was already waiting in the deployed files"};
  for (const auto& [words, group] : alike) {
    const auto& [first, ids] = group;
    objection.details.push_back(fmt::format("{}{} {} {}", first->kind, ids.size() > 1 ? "s" : "",
                                            some_ids(ids), first->fate));
  }
  return objection;
}

}  // namespace

void add_objection(Plan& plan, const Policy& policy, const Guard& guard, Objection objection) {
  if (objection.details.empty()) return;
  std::vector<Refusal>& list = policy.allows(guard.name) ? plan.waived : plan.refusals;
  const auto earlier = std::ranges::find(list, guard.name, &Refusal::guard);
  if (earlier == list.end()) {
    list.push_back({guard.name, std::move(objection)});
    return;
  }
  for (const std::string& detail : objection.details)
    earlier->objection.details.push_back("in the rehearsal, " + detail);
}

void refuse_failed_start(Plan& plan, std::vector<std::string> complaints, int exit_status) {
  if (exit_status > 128)
    complaints.push_back(fmt::format("killed by signal {}", exit_status - 128));
  plan.refusals.push_back(
      {.objection = {.message = "in a rehearsal, slurmctld did not start with the result",
                     .details = std::move(complaints),
                     .help = "fix what it logged; if the cause is the sandbox, which has no "
                             "network, pass --no-rehearsal"}});
}

void refuse_losses(Plan& plan, const Losses& losses, const Request& request) {
  const auto described = [&](LiveDifference::Cause cause) {
    std::vector<LiveDifference> chosen;
    std::ranges::copy_if(losses.values, std::back_inserter(chosen),
                         [cause](const LiveDifference& each) { return each.cause == cause; });
    return describe(chosen, request.after.release);
  };
  add_objection(plan, request.policy, guards::jobs, objection_for_jobs(losses));
  add_objection(
      plan, request.policy, guards::live_edits,
      {.message = "a rehearsal on a second slurmctld lost edits that were made with scontrol",
       .details = described(LiveDifference::Cause::live_edit),
       .help = "undo them, or write them into slurm.conf"});
  add_objection(
      plan, request.policy, guards::pending_edits,
      {.message = "a rehearsal on a second slurmctld also loaded other pending edits in slurm.conf",
       .details = described(LiveDifference::Cause::pending_edit),
       .help = "ask whoever edited it to load or undo the edits"});
  if (losses.unseen_jobs.empty()) return;
  plan.notes.push_back(
      fmt::format("only the guards checked {}, for which the saved state is out of date: {}",
                  counted(losses.unseen_jobs.size(), "job"), some_ids(losses.unseen_jobs)));
}

}  // namespace slurmtopo::apply::rehearsal
