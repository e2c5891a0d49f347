#include "tools/apply/undo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "parsers/conf/config_files.hpp"
#include "tools/apply/guard.hpp"
#include "tools/apply/outcome.hpp"
#include "tools/apply/reload.hpp"
#include "tools/apply/undo_harm.hpp"

namespace slurmtopo::apply {
namespace {

using Stage = StateDirectory::Stage;

std::optional<std::string> present_content(const Session& session, const FileStep& step) {
  return read_if_present(session.disk, session.target.directory / step.name);
}

bool is_edited_by_others(const FileStep& step, const std::optional<std::string>& content) {
  return content != step.before.content && content != step.after.content;
}

/// For a step without which undoing is still better than not undoing.
void try_step(Session& session, const std::function<void()>& step) {
  try {
    step();
  } catch (const std::exception& error) {
    session.console.warn(error.what());
  }
}

/// False, once it has said what to do, if the old files are not back everywhere.
bool restore_files(Session& session, const ChangeRecord& record) {
  try_step(session, [&] { session.state.enter(Stage::undoing); });
  try {
    for (const FileStep& step : std::views::reverse(record.steps)) {
      const auto path = session.target.directory / step.name;
      try_step(session, [&] {
        const auto content = present_content(session, step);
        if (!content || !is_edited_by_others(step, content)) return;
        session.state.keep_found(path, *content);
        session.console.warn(
            quote(path.native()) +
            " was edited meanwhile; that version is kept in .slurmtopo/failed/found");
      });
      install(session.disk, path, step.before);
    }
  } catch (const std::exception& error) {
    session.fail(Exit::needs_a_person,
                 fmt::format("the old files are not all back: {}", error.what()),
                 fmt::format("fix that and run apply again, which first restores them. Until "
                             "then, do not reconfigure. They are in {}",
                             printable((session.state.journal_path() / "before").native())));
    return false;
  }
  try {
    if (session.state.has_entered(Stage::distributing)) {
      session.distribute(record.steps, Session::Stoppable::no);
    }
  } catch (const Error& error) {
    session.fail(
        Exit::needs_a_person,
        fmt::format("the old files are back here, but some nodes may have the new ones: {}",
                    error.what()),
        "fix that and run apply again, which first distributes the old files");
    return false;
  }
  return true;
}

Exit controller_is_down(Session& session) {
  return session.fail(
      Exit::needs_a_person, "the old files are back, but the controller does not answer",
      "see why in slurmctld's log, and start it if it is not running; apply never does");
}

/// Brings a controller that may have read the new files back to the old ones.
Exit reload_old_files(Session& session, const LiveState& earlier, const LiveState& now) {
  const auto old_files = session.read(session.disk);
  const auto is_as_before = [&](const LiveState& live) {
    return (live.topologies == earlier.topologies && live.config.hash == earlier.config.hash) ||
           shortfall(live, *old_files).empty();
  };
  if (const auto reason = why_not_reload(*old_files, earlier, now)) {
    const std::string message =
        "the old files are back, and were not loaded again, because " + *reason;
    if (is_as_before(now) && !earlier.config.runs_deployed_slurm_conf) {
      session.console.warn(message + "; the controller runs as it did before");
      return Exit::restored;
    }
    return session.fail(Exit::needs_a_person, message,
                        "see 'slurmtopo lint' and 'slurmtopo diff --live', and fix the files "
                        "before anyone reconfigures");
  }
  Reload again = reload(session, *old_files, now);
  await_nodes(session, again, {.before = *old_files, .after = *old_files, .earlier = now});
  if (!again.live) return controller_is_down(session);
  if (!is_as_before(*again.live)) {
    return session.fail(Exit::needs_a_person, "the old files are back, but " + again.failure,
                        "compare with 'slurmtopo diff --live', see slurmctld's log, then run "
                        "'scontrol reconfigure'");
  }
  session.console.warn("the old files are back, and the controller runs as it did before");
  return Exit::restored;
}

/// Puts all the new files in place, here and on the nodes, however far the change or its undoing
/// had come.
void complete_files(Session& session, const ChangeRecord& record) {
  const bool was_distributed =
      session.state.has_entered(Stage::reconfiguring) && !session.state.has_entered(Stage::undoing);
  if (was_distributed) return;
  for (const FileStep& step : record.steps)
    install(session.disk, session.path_of(step), step.after);
  if (!session.settings.distribute.empty()) session.state.enter(Stage::distributing);
  session.distribute(record.steps, Session::Stoppable::no);
  session.state.leave(Stage::undoing);
}

Exit keep_for_jobs(Session& session, const ChangeRecord& record, std::string_view harm) {
  complete_files(session, record);
  session.state.commit();
  return session.fail(
      Exit::needs_a_person, fmt::format("the new files stay, because going back would {}", harm),
      "fix the fault, or run 'slurmtopo apply --rollback' when the jobs have ended");
}

/// The journal stays too, so that the next run decides.
Exit keep_while_unknown(Session& session, const ChangeRecord& record) {
  if (session.state.has_entered(Stage::undoing)) complete_files(session, record);
  return session.fail(
      Exit::needs_a_person,
      "the controller does not answer, and jobs may depend on the new files, so they stay",
      "see slurmctld's log, and start it if it is not running. When it answers, run apply again, "
      "which keeps or undoes the change. If it cannot start with these files, run 'slurmtopo "
      "apply --rollback --no-reconfigure --allow jobs'");
}

/// Nothing if no job stands in the way of the old files. `now` is nothing if there was no answer.
std::optional<Exit> keep_if_needed(Session& session, const ChangeRecord& record,
                                   const std::optional<LiveState>& now, const LiveState& earlier) {
  if (!now) {
    const bool may_run_them = session.state.has_entered(Stage::reconfiguring);
    if (!may_run_them || !UndoHarm(session, record).is_possible()) return std::nullopt;
    return keep_while_unknown(session, record);
  }
  if (now->jobs.empty()) return std::nullopt;
  const auto harm = UndoHarm(session, record).to_jobs(*now, &earlier);
  return harm ? std::optional(keep_for_jobs(session, record, *harm)) : std::nullopt;
}

/// Whether the controller shows that a reconfigure which was begun has taken effect.
bool has_taken_effect(Session& session, const ChangeRecord& record, const LiveState& live) {
  if (!session.state.has_entered(Stage::reconfiguring) || session.state.has_entered(Stage::undoing))
    return false;
  // The run may have been killed between finding a failure and undoing it.
  if (std::ranges::count(session.state.failures(), record.time, &FailedChange::time) > 0)
    return false;
  const auto is_written = [&](const FileStep& step) {
    return present_content(session, step) == step.after.content;
  };
  if (!std::ranges::all_of(record.steps, is_written)) return false;
  const auto files = session.read(session.disk);
  // Neither the hash of slurm.conf nor the topology says anything of gres.conf and the like.
  const TopologyFile* topology = files->loaded_topology_file();
  bool is_visible = false;
  for (FileId file = 0; file < files->sources.size(); ++file) {
    if (!files->slurm_conf->holds(file) && (topology == nullptr || topology->file != file))
      continue;
    is_visible = is_visible || std::ranges::any_of(record.steps, [&](const FileStep& step) {
                   return session.path_of(step) == files->sources[file].path;
                 });
  }
  return is_visible && shortfall(live, *files).empty();
}

/// What becomes of an interrupted change, with the reason if it stands.
struct Verdict {
  Recovery recovery = Recovery::undone;
  std::string reason;
};

Verdict judge_interrupted(Session& session, const ChangeRecord& record, Source source) {
  const Policy& policy = session.settings.policy;
  const bool is_rollback = source == Source::backup;
  const auto live = session.try_live_state(sys::Controller::Jobs::included);
  if (live) session.target.release = Release(live->config.version, Release::Origin::installed);
  if (live && has_taken_effect(session, record, *live))
    return {Recovery::finished,
            " after it took effect, and is kept. The nodes were not checked: see 'sinfo -R'"};
  const auto is_untouched = [&](const FileStep& step) {
    return present_content(session, step) == step.before.content;
  };
  // Even with no reconfigure of ours, a controller that has started since has read the files.
  const bool has_reconfigured = session.state.has_entered(Stage::reconfiguring);
  if (!has_reconfigured && std::ranges::all_of(record.steps, is_untouched)) return {};
  if (is_rollback && policy.allows(guards::jobs.name)) return {};
  const UndoHarm harm(session, record);
  if (live) {
    const auto clause = harm.to_jobs(*live, nullptr);
    if (!clause) return {};
    return {Recovery::finished, ", and is kept, because going back would " + *clause};
  }
  if (!harm.is_possible()) return {};
  if (has_reconfigured || policy.may_reconfigure || is_rollback) return {Recovery::needs_a_person};
  return {Recovery::finished, ", and its files are now all written"};
}

}  // namespace

Exit undo_change(Session& session, const ChangeRecord& record, const LiveState* earlier) {
  using namespace std::chrono_literals;
  bool was_slow = false;
  const auto ask = [&] {
    const auto start = session.host.now();
    auto live = session.try_live_state(sys::Controller::Jobs::included);
    was_slow = session.host.now() - start >= 1s;
    return live;
  };
  auto now = earlier != nullptr ? ask() : std::nullopt;
  if (earlier != nullptr) {
    if (const auto exit = keep_if_needed(session, record, now, *earlier)) return *exit;
  }
  if (!restore_files(session, record)) return Exit::needs_a_person;
  session.log("restored the old files");
  Exit exit = Exit::restored;
  if (earlier != nullptr && session.state.has_entered(Stage::reconfiguring)) {
    // Jobs go on starting while the old files are distributed.
    if (now) now = ask();
    if (const auto kept = keep_if_needed(session, record, now, *earlier)) return *kept;
    // A dead controller will start with the old files. Which a frozen one runs is still open.
    if (!now && was_slow) return controller_is_down(session);
    exit = now ? reload_old_files(session, *earlier, *now) : controller_is_down(session);
  } else {
    session.console.warn("the old files are back, and the controller was not touched");
  }
  try_step(session, [&] { session.state.abandon(); });
  return exit;
}

Recovery recover_interrupted(Session& session, Source source) {
  const auto record = session.state.interrupted();
  if (!record) return Recovery::not_needed;
  const std::string change =
      fmt::format("the change of {} was interrupted", printable(record->time));
  for (const FileStep& step : record->steps) {
    if (!is_edited_by_others(step, present_content(session, step))) continue;
    const std::string journal = printable(session.state.journal_path().native());
    session.fail(
        Exit::needs_a_person,
        fmt::format("{}, and {} has been edited since", change, quote(step.name.native())),
        fmt::format("compare the files with those in {}, correct them, then remove that directory",
                    journal));
    return Recovery::needs_a_person;
  }
  const auto [recovery, reason] = judge_interrupted(session, *record, source);
  try {
    if (recovery == Recovery::needs_a_person) {
      session.console.warn(change);
      keep_while_unknown(session, *record);
      return recovery;
    }
    if (recovery == Recovery::finished) {
      complete_files(session, *record);
      session.state.commit();
    } else if (restore_files(session, *record)) {
      session.state.abandon();
    } else {
      return Recovery::needs_a_person;
    }
  } catch (const Error& error) {
    session.fail(Exit::needs_a_person,
                 fmt::format("{}, and cannot be finished: {}", change, error.what()),
                 "fix that, and run apply again");
    return Recovery::needs_a_person;
  }
  const std::string message =
      change + (recovery == Recovery::finished ? reason : ", and its files are now undone");
  session.log(message);
  session.console.warn(message);
  return recovery;
}

}  // namespace slurmtopo::apply
