#include "tools/apply/run.hpp"

#include <fmt/format.h>

#include "parsers/conf/config_files.hpp"
#include "tools/apply/failures.hpp"
#include "tools/apply/file_modes.hpp"
#include "tools/apply/loaded_config.hpp"
#include "tools/apply/outcome.hpp"
#include "tools/apply/path_checks.hpp"
#include "tools/apply/rehearsal/rehearsal.hpp"
#include "tools/apply/report.hpp"
#include "tools/apply/snapshot.hpp"
#include "tools/apply/transaction.hpp"
#include "tools/apply/undo.hpp"
#include "tools/output/wrap.hpp"

namespace slurmtopo::apply {
namespace {

class ApplyRun {
 public:
  ApplyRun(Session& session, Input input) : session_(session), input_(std::move(input)) {}

  Exit run() {
    if (is_dry_ && session_.disk.exists(session_.state.journal_path()))
      session_.console.warn(
          "a change is in progress or was interrupted; without --dry-run, apply resolves that "
          "first");
    if (const auto exit = is_dry_ ? std::nullopt : lock_and_recover()) return *exit;
    if (input_.source == Source::backup && (recovery_ != Recovery::undone || input_.returns_to))
      choose_backup();
    if (const auto exit = ask_controller()) return *exit;
    if (!before_) before_ = session_.read(files_);
    const auto edited = read_loaded();
    const Cluster& loaded = edited ? *edited : *before_;
    const bool is_in_place = input_.is_in_place();
    const plan::Proposal proposal =
        is_in_place ? edits_in_place() : input_.propose(session_, files_, *before_);
    const auto changed =
        proposal.changes.empty() || is_in_place ? nullptr : session_.read(proposal.files);
    Request request{
        .source = input_.source,
        .deployed_files = is_in_place ? static_cast<const Files&>(loaded_.files) : files_,
        .proposal = proposal,
        .before = is_in_place ? loaded : *before_,
        .after = changed ? *changed : *before_,
        .loaded_files = loaded_.files,
        .loaded = loaded,
        .is_in_place = is_in_place,
        .live = live_ ? &*live_ : nullptr,
        .policy = session_.settings.policy,
        .circumstances = circumstances(proposal)};
    check_paths(session_, input_.record(session_, proposal.changes), request);
    if (live_ && (!is_dry_ || session_.state.is_readable())) {
      request.circumstances.earlier_failure =
          earlier_failure(session_, request.before, proposal.changes, *live_);
    }
    return follow(request, make_rehearsed_plan(session_, request));
  }

 private:
  std::optional<Exit> lock_and_recover() {
    if (!session_.lock()) {
      return session_.fail(Exit::found, "another apply holds the lock on this directory",
                           "nothing was changed; try again when it has ended");
    }
    session_.log("started: apply " + input_.name);
    recovery_ = recover_interrupted(session_, input_.source);
    return recovery_ == Recovery::needs_a_person ? std::optional(Exit::needs_a_person)
                                                 : std::nullopt;
  }

  void choose_backup() {
    if (!session_.state.is_readable()) {
      throw Error(
          "this user cannot read the backups in " + quote(session_.target.directory.native()),
          "run apply as the user who made the change");
    }
    if (input_.returns_to) {
      input_.backup = changes_after(session_.state, *input_.returns_to);
      session_.say(fmt::format("undoing every change after change {}", *input_.returns_to));
      return;
    }
    input_.backup = last_change(session_.state);
    if (!input_.backup) {
      throw Error("there is no backup to return to in " + quote(session_.target.directory.native()),
                  "apply has made no change here that is left to undo; see --history");
    }
    session_.say("returning to the files from before the change of " +
                 printable(input_.backup->record.time));
  }

  std::optional<Exit> ask_controller() {
    const bool is_needed = !is_dry_ && session_.settings.policy.may_reconfigure;
    before_ = session_.read(files_);
    try {
      live_ = session_.controller(before_.get()).state(sys::Controller::Jobs::included);
      if (!live_->config.hidden.empty()) throw sys::hidden_by_private_data(live_->config.hidden[0]);
    } catch (const sys::NoController& error) {
      if (is_needed) {
        return session_.fail(
            recovery_ == Recovery::undone ? Exit::needs_a_person : Exit::found, error.what(),
            error.help() + "; --no-reconfigure writes the files without a controller");
      }
      session_.console.note("no controller answers, so jobs and live state are not checked");
      return std::nullopt;
    } catch (const Error& error) {
      return session_.fail(
          recovery_ == Recovery::undone ? Exit::needs_a_person : Exit::found,
          fmt::format("the controller answers, but what it runs cannot be checked: {}",
                      error.what()),
          error.help());
    }
    judge_by_controller();
    return check_same_directory();
  }

  void judge_by_controller() {
    Release& release = session_.target.release;
    const Version running = live_->config.version;
    if (session_.settings.is_release_stated &&
        release_name(release.version()) != release_name(running)) {
      session_.console.warn(fmt::format(
          "the controller runs Slurm {}, so the config is checked against that release, not {}",
          to_string(running), release.name()));
    }
    release = Release(running, Release::Origin::installed);
    before_.reset();
  }

  /// A copy of the config still names the real controller, which would load other files.
  std::optional<Exit> check_same_directory() {
    const std::filesystem::path theirs = live_->config.slurm_conf;
    const auto loaded = session_.disk.status(theirs);
    const auto ours = session_.disk.status(session_.target.slurm_conf());
    if (!session_.settings.distribute.empty() || !loaded ||
        (ours && ours->st_dev == loaded->st_dev && ours->st_ino == loaded->st_ino)) {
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

  /// Null where the controller has the deployed files, for all that is known.
  std::unique_ptr<Cluster> read_loaded() {
    if (!live_) return nullptr;
    loaded_ = find_loaded(session_, files_, *before_, *live_);
    auto cluster = loaded_.files.changes().empty() ? nullptr : session_.read(loaded_.files);
    if (!is_dry_) remember_loaded(session_, loaded_, cluster ? *cluster : *before_, live_->config);
    return cluster;
  }

  [[nodiscard]] plan::Proposal edits_in_place() const {
    plan::Proposal proposal{.files = Overlay(&loaded_.files)};
    for (const auto& [path, loaded] : loaded_.files.changes())
      plan::propose_file(proposal, path, read_if_present(files_, path));
    return proposal;
  }

  [[nodiscard]] Circumstances circumstances(const plan::Proposal& proposal) const {
    Circumstances known{.edited_since = input_.edited_since(session_, proposal)};
    if (!live_) return known;
    known.unknown_files = loaded_.unknown;
    known.knows_slurm_conf = loaded_.knows_slurm_conf;
    known.host_name = session_.host.name();
    locate_slurmds(session_, *live_, known);
    known.installed = session_.host.installed_slurm();
    // A dry run is open to users who may not read the state.
    if (is_dry_ && !session_.state.is_readable()) return known;
    ControllerMemory memory = session_.state.memory();
    known.is_stuck = memory.futile_reconfigures >= most_futile_reconfigures &&
                     memory.stuck_at == fingerprint(*before_, *live_);
    known.awaited_nodes = std::move(memory.awaited_nodes);
    return known;
  }

  Exit follow(const Request& request, const Plan& plan) {
    show_differences(session_.console, plan);
    show_objections(session_, plan, request.after);
    if (!plan.refusals.empty()) return Exit::found;
    ChangeRecord record = input_.record(session_, plan.writes);
    record.difference = summary_of(plan);
    if (plan.writes.empty() && record.undoes && !is_dry_) {
      // Somebody has undone it by hand; the next rollback must get past it.
      session_.state.begin(record);
      session_.state.commit();
    }
    if (!plan.has_work()) {
      const bool has_compared = live_ && request.policy.may_reconfigure;
      if (has_compared && !is_dry_) remember_agreement(session_, request.after, *live_);
      session_.say(has_compared ? "nothing to do: the files and the controller agree"
                                : "nothing to do: the files already match");
      return Exit::done;
    }
    check_readers(session_, record, request.after, request.live);
    for (const auto& note : request.circumstances.unchecked_paths) session_.console.note(note);
    if (is_dry_) {
      session_.console.say("dry run: would " + describe_steps(plan));
      return Exit::done;
    }
    const bool asks = session_.settings.confirm != nullptr;
    if (asks && !session_.settings.confirm(wrap("", "This will " + describe_steps(plan) + ".", 0)))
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
    const Plan again = make_rehearsed_plan(session_, request);
    if (again.refusals.empty()) return std::nullopt;
    show_objections(session_, again, request.after);
    return "the cluster has changed since the plan was made";
  }

  Session& session_;
  Input input_;
  bool is_dry_ = session_.settings.is_dry_run;
  Recovery recovery_ = Recovery::not_needed;
  Snapshot files_{session_.disk};
  LoadedConfig loaded_{.files = Overlay(&files_)};
  std::unique_ptr<Cluster> before_;
  std::optional<LiveState> live_;
};

}  // namespace

Exit run(Session& session, Input input) {
  try {
    const Exit exit = ApplyRun(session, std::move(input)).run();
    session.log(fmt::format("ended with exit code {}", static_cast<int>(exit)));
    return exit;
  } catch (const sys::WriteError& error) {
    return session.fail(Exit::restored, error.what(), "nothing was changed; " + error.help());
  } catch (const Error& error) {
    session.log(fmt::format("ended with exit code 2: {}", error.what()));
    throw;
  }
}

}  // namespace slurmtopo::apply
