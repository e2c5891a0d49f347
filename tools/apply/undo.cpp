#include "tools/apply/undo.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "parsers/conf/config_files.hpp"
#include "tools/apply/outcome.hpp"
#include "tools/apply/reload.hpp"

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
                 fmt::format("mend that and run apply again, which first restores them. Until "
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
        "mend that and run apply again, which first distributes the old files");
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
Exit reload_old_files(Session& session, const LiveState& earlier) {
  const auto now = session.try_live_state(sys::Controller::Jobs::included);
  if (!now) return controller_is_down(session);
  const auto old_files = session.read(session.disk);
  const auto is_as_before = [&](const LiveState& live) {
    return (live.topologies == earlier.topologies && live.config.hash == earlier.config.hash) ||
           shortfall(live, *old_files).empty();
  };
  if (const auto reason = why_not_reload(*old_files, earlier, *now)) {
    const std::string message =
        "the old files are back, and were not loaded again, because " + *reason;
    if (is_as_before(*now) && !earlier.config.runs_deployed_slurm_conf) {
      session.console.warn(message + "; the controller runs as it did before");
      return Exit::restored;
    }
    return session.fail(Exit::needs_a_person, message,
                        "see 'slurmtopo lint' and 'slurmtopo diff --live', and mend the files "
                        "before anyone reconfigures");
  }
  const Reload again = reload(session, *old_files, *now);
  if (!again.live) return controller_is_down(session);
  if (!is_as_before(*again.live)) {
    return session.fail(Exit::needs_a_person, "the old files are back, but " + again.failure,
                        "compare with 'slurmtopo diff --live', see slurmctld's log, then run "
                        "'scontrol reconfigure'");
  }
  session.console.warn("the old files are back, and the controller runs as it did before");
  return Exit::restored;
}

/// Jobs may have started on what the change has brought. Going back would end them.
bool would_end_jobs(Session& session, const ChangeRecord& record, const LiveState& earlier) {
  const auto now = session.try_live_state(sys::Controller::Jobs::included);
  if (!now || now->jobs.empty()) return false;
  Overlay old_files(&session.disk);
  for (const FileStep& step : record.steps) {
    if (step.before.content)
      old_files.write(session.target.directory / step.name, *step.before.content);
  }
  const auto old_config = session.read(old_files);
  auto ids = jobs_ended_by(*old_config, *now);
  // Those that the old files threatened all along are no reason to keep files that have failed.
  auto threatened = jobs_ended_by(*old_config, earlier);
  std::ranges::sort(threatened);
  std::erase_if(ids,
                [&](const std::string& id) { return std::ranges::binary_search(threatened, id); });
  if (ids.empty()) return false;
  session.state.commit();
  session.fail(Exit::needs_a_person,
               fmt::format("the new files stay, because going back would end {}: {}",
                           counted(ids.size(), "job"), fmt::join(ids, ", ")),
               "mend the fault, or run 'slurmtopo apply --rollback' when they have ended");
  return true;
}

/// Whether the controller shows that a reconfigure which was begun has taken effect.
bool has_taken_effect(Session& session, const ChangeRecord& record) {
  if (!session.state.has_entered(Stage::reconfiguring) || session.state.has_entered(Stage::undoing))
    return false;
  const auto is_written = [&](const FileStep& step) {
    return present_content(session, step) == step.after.content;
  };
  const auto live =
      std::ranges::all_of(record.steps, is_written) ? session.try_live_state() : std::nullopt;
  if (!live) return false;
  session.target.release = Release(live->config.version, Release::Origin::installed);
  const auto files = session.read(session.disk);
  // Neither the hash of slurm.conf nor the topology says anything of gres.conf and its kin.
  const TopologyFile* topology = files->loaded_topology_file();
  bool is_visible = false;
  for (FileId file = 0; file < files->sources.size(); ++file) {
    if (!files->slurm_conf->holds(file) && (topology == nullptr || topology->file != file))
      continue;
    is_visible = is_visible || std::ranges::any_of(record.steps, [&](const FileStep& step) {
                   return session.path_of(step) == files->sources[file].path;
                 });
  }
  return is_visible && shortfall(*live, *files).empty();
}

}  // namespace

Exit undo_change(Session& session, const ChangeRecord& record, const LiveState* earlier) {
  const bool has_reconfigured =
      earlier != nullptr && session.state.has_entered(Stage::reconfiguring);
  if (has_reconfigured && would_end_jobs(session, record, *earlier)) return Exit::needs_a_person;
  if (!restore_files(session, record)) return Exit::needs_a_person;
  session.log("restored the old files");
  if (!has_reconfigured)
    session.console.warn("the old files are back, and the controller was not touched");
  const Exit exit = has_reconfigured ? reload_old_files(session, *earlier) : Exit::restored;
  try_step(session, [&] { session.state.abandon(); });
  return exit;
}

Recovery recover_interrupted(Session& session) {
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
        fmt::format(
            "compare the files with those in {}, put them right, then remove that directory",
            journal));
    return Recovery::needs_a_person;
  }
  const bool is_finished = has_taken_effect(session, *record);
  if (is_finished) {
    session.state.commit();
  } else if (restore_files(session, *record)) {
    session.state.abandon();
  } else {
    return Recovery::needs_a_person;
  }
  const std::string message = change + (is_finished ? " after it took effect, and stands"
                                                    : ", and its files are now undone");
  session.log(message);
  session.console.warn(message);
  return is_finished ? Recovery::finished : Recovery::undone;
}

}  // namespace slurmtopo::apply
