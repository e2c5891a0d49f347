#include "tools/cli/apply/run.hpp"

#include <fmt/format.h>

#include "tools/apply/outcome.hpp"
#include "tools/apply/report.hpp"
#include "tools/apply/snapshot.hpp"
#include "tools/apply/transaction.hpp"
#include "tools/apply/undo.hpp"
#include "tools/cli/apply/input.hpp"
#include "tools/cli/lint/options.hpp"
#include "tools/output/wrap.hpp"
#include "tools/system/atomic_write.hpp"
#include "tools/system/host.hpp"
#include "tools/system/installed_slurm.hpp"

namespace slurmtopo::commands {
namespace {

using namespace apply;

class ApplyRun {
 public:
  ApplyRun(const Invocation& invocation, ApplyInput& input, ApplySession& session)
      : invocation_(invocation),
        input_(input),
        session_(session),
        is_dry_(invocation.has("dry-run")) {}

  Exit run() {
    if (const auto exit = is_dry_ ? note_interrupted() : lock_and_recover()) return *exit;
    if (input_.source() == apply::Source::backup && recovery_ != Recovery::undone) choose_backup();
    if (const auto exit = ask_controller()) return *exit;
    const Site& site = session_.site;
    if (!before_) before_ = site.read(files_);
    const plan::Proposal proposal = input_.propose(site, files_, *before_);
    const auto changed = proposal.changes.empty() ? nullptr : site.read(proposal.files);
    const Request request{.source = input_.source(),
                          .deployed_files = files_,
                          .proposal = proposal,
                          .before = *before_,
                          .after = changed ? *changed : *before_,
                          .live = live_ ? &*live_ : nullptr,
                          .policy = session_.settings.policy,
                          .circumstances = circumstances(proposal)};
    return follow(request, apply::make_plan(request));
  }

 private:
  std::optional<Exit> note_interrupted() {
    std::error_code unreadable;
    if (exists(session_.state.journal_path(), unreadable)) {
      session_.console.warn(
          "a change is under way or was interrupted; a real run deals with that first");
    }
    return std::nullopt;
  }

  std::optional<Exit> lock_and_recover() {
    if (!session_.lock()) {
      return session_.fail(Exit::found, "another apply holds the lock on this directory",
                           "nothing was changed; try again when it has ended");
    }
    session_.log("started: apply " + input_.name());
    recovery_ = recover_interrupted(session_);
    return recovery_ == Recovery::needs_a_person ? std::optional(Exit::needs_a_person)
                                                 : std::nullopt;
  }

  void choose_backup() {
    auto backup = session_.state.last_backup();
    if (!backup) {
      throw Error("there is no backup to return to in " + quote(session_.site.directory.native()),
                  "each change that apply has made can be rolled back once");
    }
    session_.say("returning to the files from before the change of " +
                 printable(backup->record.time));
    input_.return_to(std::move(*backup));
  }

  std::optional<Exit> ask_controller() {
    const bool is_needed = !is_dry_ && session_.settings.policy.may_reconfigure;
    before_ = session_.site.read(files_);
    try {
      live_ = session_.controller(*before_).state(sys::Controller::Jobs::included);
    } catch (const Error& error) {
      if (is_needed) {
        return session_.fail(
            recovery_ == Recovery::undone ? Exit::needs_a_person : Exit::found, error.what(),
            error.help() + "; --no-reconfigure writes the files without a controller");
      }
      session_.console.note("no controller answers, so jobs and live state are not checked");
      return std::nullopt;
    }
    judge_by_controller();
    return check_same_directory();
  }

  void judge_by_controller() {
    Site& site = session_.site;
    const Version running = live_->config.version;
    const bool is_stated = invocation_.has("slurm-version") || site.settings.has("slurm_version");
    if (is_stated && release_name(site.release.version()) != release_name(running)) {
      session_.console.warn(
          fmt::format("the controller runs Slurm {}, so that is judged by, and not {}",
                      to_string(running), site.release.name()));
    }
    site.release = Release(running, Release::Origin::installed);
    before_.reset();
  }

  /// A copy of the config still names the real controller, which would load other files.
  std::optional<Exit> check_same_directory() {
    const std::filesystem::path theirs = live_value(live_->config.values, "SLURM_CONF");
    std::error_code absent;
    if (!session_.settings.distribute.empty() || !exists(theirs, absent) ||
        equivalent(theirs, session_.site.directory / "slurm.conf", absent)) {
      return std::nullopt;
    }
    const std::string message =
        fmt::format("the controller reads {}, and not this directory", quote(theirs.native()));
    if (!is_dry_ && session_.settings.policy.may_reconfigure) {
      return session_.fail(
          Exit::found, message,
          "name its directory with -C, or only write the files with --no-reconfigure");
    }
    session_.console.note(message + ", so jobs and live state are not checked");
    live_.reset();
    return std::nullopt;
  }

  [[nodiscard]] apply::Circumstances circumstances(const plan::Proposal& proposal) const {
    apply::Circumstances known{.edited_since = input_.edited_since(session_.site, proposal)};
    if (!live_) return known;
    known.host_name = sys::host_name();
    known.installed = sys::installed_slurm_version();
    // A dry run is open to users who may not read the state.
    if (is_dry_ && !session_.state.is_readable()) return known;
    apply::ControllerMemory memory = session_.state.memory();
    known.is_stuck = memory.futile_reconfigures >= apply::most_futile_reconfigures &&
                     memory.stuck_at == apply::fingerprint(*before_, *live_);
    known.awaited_nodes = std::move(memory.awaited_nodes);
    known.printing_differences = std::move(memory.printing_differences);
    return known;
  }

  Exit follow(const Request& request, const Plan& plan) {
    show_differences(session_.console, plan);
    show_verdict(session_, plan, request.after);
    if (!plan.refusals.empty()) return Exit::found;
    apply::ChangeRecord record = input_.record(session_.site, plan.writes);
    if (plan.writes.empty() && record.undoes && !is_dry_) {
      // Somebody has undone it by hand; the next rollback must get past it.
      session_.state.begin(record);
      session_.state.commit();
    }
    if (!plan.has_work()) {
      const bool has_compared = live_ && request.policy.may_reconfigure;
      if (has_compared && !is_dry_) remember_agreement(session_, request.after, *live_);
      session_.say(has_compared ? "nothing to do: the files and the controller agree"
                                : "nothing to do: the files are as given");
      return Exit::done;
    }
    if (live_) check_controller_may_read(session_.site, record, request.after, live_->config);
    if (is_dry_) {
      session_.console.say("dry run: would " + describe_steps(plan));
      return Exit::done;
    }
    const bool asks = !invocation_.has("yes");
    if (asks && !is_confirmed(plan))
      return session_.fail(Exit::found, "not confirmed; nothing was changed", {});
    if (const auto reason = why_plan_is_stale(request, {}, asks)) {
      return session_.fail(Exit::found, *reason,
                           "nothing was changed; run apply again to see the new plan");
    }
    const auto recheck = [&] {
      const auto reason =
          why_plan_is_stale(request, plan.writes, !session_.settings.distribute.empty());
      if (reason) throw Error(*reason);
    };
    return carry_out(session_, {request, plan, std::move(record), recheck});
  }

  bool is_confirmed(const Plan& plan) {
    session_.console.flush();
    const auto answer = sys::read_answer(
        input_.is_standard_input() ? sys::AnswerFrom::terminal : sys::AnswerFrom::standard_input,
        wrap("", "This will " + describe_steps(plan) + ".", 0) + "Go ahead? [y/N] ");
    if (!answer) {
      throw Error("there is no terminal to ask on; nothing was changed",
                  "pass --yes to go ahead without asking, or --dry-run to see the plan");
    }
    return equal_ignoring_case(*answer, "y") || equal_ignoring_case(*answer, "yes");
  }

  /// After a wait for a person or for other hosts, the guards see the controller's state anew.
  std::optional<std::string> why_plan_is_stale(const Request& request,
                                               std::span<const plan::FileChange> written,
                                               bool has_waited) {
    if (const auto changed = files_.changed(written); !changed.empty()) {
      return quote(changed.front().native()) + " has changed since the plan was made";
    }
    if (!live_ || !has_waited) return std::nullopt;
    LiveState now = session_.controller().state(sys::Controller::Jobs::included);
    // This says how it compares with the files on disk, which may be the new ones by now.
    if (!written.empty()) now.config = live_->config;
    *live_ = std::move(now);
    const Plan again = apply::make_plan(request);
    if (again.refusals.empty()) return std::nullopt;
    show_verdict(session_, again, request.after);
    return "the cluster has changed since the plan was made";
  }

  const Invocation& invocation_;
  ApplyInput& input_;
  ApplySession& session_;
  bool is_dry_;
  Recovery recovery_ = Recovery::not_needed;
  apply::Snapshot files_{sys::disk()};
  std::unique_ptr<Cluster> before_;
  std::optional<LiveState> live_;
};

/// How to judge comes from a staged directory if nothing else says; what to run never does.
Site site_to_judge_by(const Invocation& invocation, const ApplyInput& input) {
  Site site = invocation.site();
  if (!input.staged().empty() && site.settings.path().empty()) {
    Site staged = invocation.site_at(input.staged());
    site.settings = std::move(staged.settings);
    site.release = staged.release;
  }
  return site;
}

}  // namespace

Exit run_apply(Invocation& invocation) {
  ApplyInput input(invocation);
  ApplySettings settings = read_apply_settings(invocation.site().settings, input.staged());
  Site site = site_to_judge_by(invocation, input);
  settings.policy.allowed = invocation.values("allow");
  settings.policy.may_reconfigure = !invocation.has("no-reconfigure");
  settings.policy.lint = lint_options(site);
  settings.policy.lint.least = lint::Level::warning;
  std::error_code absent;
  const auto needed = input.staged().empty() ? site.directory / "slurm.conf" : site.directory;
  if (!invocation.has("dry-run") && !exists(needed, absent)) {
    throw Error("there is no slurm.conf in " + quote(site.directory.native()),
                "name the config directory with -C DIR");
  }
  ApplySession session(invocation.console(), std::move(site), std::move(settings));
  try {
    const Exit exit = ApplyRun(invocation, input, session).run();
    session.log(fmt::format("ended with exit code {}", static_cast<int>(exit)));
    return exit;
  } catch (const sys::WriteError& error) {
    return session.fail(Exit::restored, error.what(), "nothing was changed; " + error.help());
  } catch (const Error& error) {
    session.log(fmt::format("ended with exit code 2: {}", error.what()));
    throw;
  }
}

}  // namespace slurmtopo::commands
