#include "tools/apply/rehearsal/rehearsal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "model/base/text.hpp"
#include "model/cluster/values.hpp"
#include "tools/apply/rehearsal/comparison.hpp"
#include "tools/apply/rehearsal/log.hpp"
#include "tools/apply/rehearsal/refusals.hpp"
#include "tools/apply/rehearsal/saved_state.hpp"
#include "tools/apply/rehearsal/substitutes.hpp"

namespace slurmtopo::apply {
namespace rehearsal {
namespace {

/// Every `Error` in here says, as a clause, why there is no verdict.
class Rehearsal {
 public:
  Rehearsal(Session& session, const Request& request)
      : session_(&session), request_(&request), real_(request.live) {}

  void add_to(Plan& plan) {
    check_it_can_run();
    needs_time_limits_ = std::ranges::count(plan.refusals, guards::jobs.name, &Refusal::guard) > 0;
    SavedState saved(*session_, state_directory());
    // A small cluster is tried at once: if it has nothing to lose, the wait is spared.
    constexpr std::size_t small = 2000;
    if (real_->nodes.size() + real_->jobs.size() > small) saved.await_newer();
    sys::TrialResult second = start(request_->after, &plan::FileChange::after);
    for (int retries = 2; retries > 0; --retries) {
      if (!second.state || compare(*real_, second).empty() || !saved.await_newer()) break;
      auto again = start_again(request_->after, &plan::FileChange::after);
      if (!again) break;
      second = std::move(*again);
    }
    if (!second.state) {
      refuse_failed_start(plan, checked_complaints(second), second.exit_status);
      return;
    }
    Losses losses = compare(*real_, second);
    confirm(losses, second);
    session_->say("rehearsed the change on a second slurmctld");
    judge_with_true_time_limits(plan, *second.state);
    refuse_losses(plan, losses, *request_);
  }

 private:
  [[nodiscard]] std::filesystem::path state_directory() const {
    return live_value(real_->config.values, "StateSaveLocation");
  }

  void check_it_can_run() const {
    if (!session_->settings.rehearses) throw Error("--no-rehearsal is given");
    const LiveConfig& config = real_->config;
    const Circumstances& known = request_->circumstances;
    const sys::Disk& disk = session_->disk;
    if (std::ranges::none_of(split(live_value(config.values, "SlurmctldHost"), "(,)\n"),
                             [&](std::string_view host) { return known.is_this_host(host); }))
      throw Error("the controller runs on another host");
    if (disk.real_path(std::filesystem::path(config.slurm_conf).parent_path() / "") / "" !=
        disk.real_path(absolute(session_->target.directory) / "") / "")
      throw Error("the controller reads another directory");
    if (known.installed && release_name(*known.installed) != release_name(config.version))
      throw Error("the installed slurmctld is a different release from the running one");
    const Values after(request_->after);
    if (disk.real_path(after["StateSaveLocation"].text) / "" !=
        disk.real_path(state_directory()) / "")
      throw Error("StateSaveLocation changes");
    if (after["JobCompType"].has("jobcomp/mysql"))
      throw Error("jobcomp/mysql needs its database, and the sandbox has no network");
    // A reconfigure refuses these; files for a restart may need more than the sandbox has.
    for (const std::string_view name : {"ClusterName", "SlurmUser", "SlurmctldHost"}) {
      if (after[Key(name)].normal_form() != Values(request_->before)[Key(name)].normal_form() &&
          !request_->policy.may_reconfigure)
        throw Error(fmt::format("{} changes", name));
    }
  }

  using Side = std::optional<std::string> plan::FileChange::*;

  [[nodiscard]] sys::TrialResult start(const Cluster& config, Side side) const {
    sys::Trial trial{.config = config,
                     .real = real_->config,
                     .time_limit = session_->settings.time_limit,
                     .reads_job_details = needs_time_limits_};
    for (const plan::FileChange& change : request_->proposal.changes)
      trial.files[absolute(change.path).lexically_normal()] = change.*side;
    return session_->host.try_second_controller(trial);
  }

  /// Nothing if it gives no verdict. What the first one has shown must not be lost by that.
  [[nodiscard]] std::optional<sys::TrialResult> start_again(const Cluster& config,
                                                            Side side) const {
    try {
      sys::TrialResult result = start(config, side);
      if (result.state || !is_due_to_sandbox(last_complaints(result.log), result.exit_status))
        return result;
    } catch (const Error& error) {
      session_->log(fmt::format("a further rehearsal failed: {}", error.what()));
    }
    return std::nullopt;
  }

  [[nodiscard]] std::vector<std::string> checked_complaints(const sys::TrialResult& second) const {
    auto complaints = last_complaints(second.log);
    // The saved QOSes can be minutes behind the database.
    if (const auto qos = missing_qos(complaints);
        qos && database_qoses(*session_, *request_).contains(to_lower(*qos)))
      throw Error(fmt::format("the QOS {} is newer than the saved state", quote(*qos)));
    if (is_due_to_sandbox(complaints, second.exit_status)) {
      throw Error("the second slurmctld needs what the sandbox lacks: " +
                  (complaints.empty() ? fmt::format("it exited with {}", second.exit_status)
                                      : complaints.back()));
    }
    return complaints;
  }

  /// The guards must take a partition's `MaxTime` for the request of each job that shows it.
  void judge_with_true_time_limits(Plan& plan, const LiveState& second) const {
    if (!needs_time_limits_) return;
    LiveState live = *real_;
    if (!drop_implied_time_limits(live.jobs, second.jobs)) return;
    Request request = *request_;
    request.live = &live;
    plan.refusals = make_plan(request).refusals;
  }

  /// Of the values, it leaves those that the guards have not judged.
  [[nodiscard]] Losses compare(const LiveState& real, const sys::TrialResult& second) const {
    Losses losses = compare_controllers(real, *second.state, second.log, request_->after);
    if (!request_->policy.may_reconfigure) losses.values.clear();
    if (losses.values.empty()) return losses;
    const auto place = [](const LiveDifference& each) {
      return std::tuple(each.subject, each.name, Key(each.key));
    };
    std::set<decltype(place({}))> judged;
    for (const LiveDifference& each : live_differences(request_->before, request_->after, real))
      judged.insert(place(each));
    std::erase_if(losses.values, [&](const auto& each) { return judged.contains(place(each)); });
    return losses;
  }

  void confirm(Losses& losses, const sys::TrialResult& second) const {
    if (losses.empty()) return;
    // A job that has ended meanwhile, by itself, is no loss.
    if (auto now = session_->try_live_state(sys::Controller::Jobs::included)) {
      now->config = real_->config;
      losses.keep_common(compare(*now, second));
    }
    if (losses.values.empty() || request_->proposal.changes.empty()) return;
    // A value that differs only with the change is what was asked for, or follows from it.
    const auto unchanged = start_again(request_->before, &plan::FileChange::before);
    const auto standing = unchanged && unchanged->state ? compare(*real_, *unchanged).values
                                                        : std::vector<LiveDifference>();
    std::set<std::string_view> dynamic;
    for (const LiveNode& node : real_->nodes) {
      if (node.is_dynamic()) dynamic.insert(node.name);
    }
    std::erase_if(losses.values, [&](const LiveDifference& each) {
      return !std::ranges::binary_search(standing, each) &&
             !(each.removes() && dynamic.contains(each.name));
    });
  }

  Session* session_;
  const Request* request_;
  const LiveState* real_;
  bool needs_time_limits_ = false;
};

}  // namespace
}  // namespace rehearsal

Plan make_rehearsed_plan(Session& session, const Request& request) {
  Plan plan = make_plan(request);
  const auto is_final = [](const Refusal& refusal) { return refusal.guard.empty(); };
  if (request.live == nullptr || !plan.has_work() || std::ranges::any_of(plan.refusals, is_final))
    return plan;
  try {
    rehearsal::Rehearsal(session, request).add_to(plan);
  } catch (const Error& error) {
    plan.notes.push_back(
        fmt::format("not rehearsed, so only the guards check this change: {}", error.what()));
    session.log(plan.notes.back());
    rehearsal::check_without_rehearsal(session, request, plan);
  }
  return plan;
}

}  // namespace slurmtopo::apply
