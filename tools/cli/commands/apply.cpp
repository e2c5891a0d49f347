#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "tools/apply/guard.hpp"
#include "tools/apply/run.hpp"
#include "tools/cli/invocation.hpp"
#include "tools/cli/lint/options.hpp"

namespace slurmtopo::commands {
namespace {

/// Reads a topology file at once: a pipe must not keep the lock waiting.
apply::Input input_to_apply(const Invocation& invocation) {
  const auto& operands = invocation.operands();
  if (invocation.has("rollback")) {
    if (operands.empty()) return {};
    const auto number = operands.size() == 1 ? parse_decimal(operands.front()) : std::nullopt;
    if (!number || *number > std::numeric_limits<std::int32_t>::max()) {
      throw Error("--rollback takes no file",
                  "give nothing to undo the last change, or a number from --history");
    }
    return {.name = "--rollback " + operands.front(),
            .returns_to = static_cast<std::uint32_t>(*number)};
  }
  if (operands.size() != 1) {
    throw Error("apply takes one topology file, patch or config directory",
                "name it, or give '-' for standard input, or --rollback");
  }
  const std::filesystem::path path = operands.front();
  apply::Input input{.source = apply::Source::directory, .name = sys::input_name(path)};
  std::error_code unreadable;
  if (path == "-" || !is_directory(path, unreadable)) {
    input.source = apply::Source::topology_file;
    std::string content = sys::read_input(path);
    if (plan::is_patch(content)) {
      input.patch = plan::read_patch(content, input.name);
    } else {
      input.topology = plan::recognise_topology(std::move(content), input.name);
    }
  } else if (!equivalent(path, invocation.site().directory, unreadable)) {
    input.staged = path;
  }
  return input;
}

bool is_confirmed(const Invocation& invocation, const std::string& question) {
  invocation.console().flush();
  const bool is_piped = invocation.operands() == std::vector<std::string>{"-"};
  const auto answer =
      sys::read_answer(is_piped ? sys::AnswerFrom::terminal : sys::AnswerFrom::standard_input,
                       question + "Go ahead? [y/N] ");
  if (!answer) {
    throw Error("there is no terminal to ask on; nothing was changed",
                "pass --yes to go ahead without asking, or --dry-run to see the plan");
  }
  return equal_ignoring_case(*answer, "y") || equal_ignoring_case(*answer, "yes");
}

Exit show_history(const Invocation& invocation) {
  if (invocation.has("rollback") || !invocation.operands().empty())
    throw Error("--history only lists changes", "give it neither a file nor --rollback");
  const std::filesystem::path directory = invocation.site().directory;
  const std::string text = apply::history_text(apply::StateDirectory(sys::disk(), directory));
  if (text.empty())
    invocation.console().say("apply has made no change in " + quote(directory.native()));
  invocation.console().print(text);
  return Exit::done;
}

/// A site's own settings rule, so that a staged directory cannot loosen them. It may require more.
void add_staged_settings(const Site& staged, const Site& site, lint::Options& options,
                         Console& console) {
  const std::filesystem::path& path = staged.settings.path();
  if (path.empty() || staged.settings.has_the_values_of(site.settings)) return;
  for (auto& job : lint_options(staged).required_jobs) {
    if (std::ranges::count(options.required_jobs, job.name, &lint::RequiredJob::name) == 0)
      options.required_jobs.push_back(std::move(job));
  }
  console.note(fmt::format("apply follows {}, and takes only new required jobs from {}",
                           quote(site.settings.path().native()), quote(path.native())));
}

Exit run_apply(Invocation& invocation) {
  if (invocation.has("history")) return show_history(invocation);
  apply::Input input = input_to_apply(invocation);
  Site site = invocation.site();
  auto settings = apply::read_apply_settings(sys::disk(), site.settings, input.staged);
  // How to judge comes from a staged directory if nothing else says; what to run never does.
  const Site staged = input.staged.empty() ? site : invocation.site_at(input.staged);
  if (site.settings.path().empty()) {
    site.settings = staged.settings;
    site.release = staged.release;
  }
  settings.policy.allowed = invocation.values("allow");
  settings.policy.may_reconfigure = !invocation.has("no-reconfigure");
  settings.policy.lint = lint_options(site);
  add_staged_settings(staged, site, settings.policy.lint, invocation.console());
  settings.policy.lint.least = lint::Level::warning;
  settings.is_dry_run = invocation.has("dry-run");
  settings.rehearses = !invocation.has("no-rehearsal");
  settings.is_release_stated =
      invocation.has("slurm-version") || site.settings.has("slurm_version");
  if (!invocation.has("yes"))
    settings.confirm = std::bind_front(is_confirmed, std::cref(invocation));
  if (!settings.is_dry_run) site.refuse_to_edit_cache();
  const auto needed = input.staged.empty() ? site.slurm_conf() : site.directory;
  if ((!settings.is_dry_run || input.is_in_place()) && !sys::disk().exists(needed)) {
    throw Error("there is no slurm.conf in " + quote(site.directory.native()),
                "name the config directory with -C DIR");
  }
  apply::Session session(invocation.console(), sys::disk(), sys::this_host(),
                         {site, site.release, site.facts()}, std::move(settings));
  return apply::run(session, std::move(input));
}

}  // namespace

Command apply_command() {
  return {
      .name = "apply",
      .summary = "deploy a topology or a config, check the result, or undo it",
      .synopses = {"NEW|- [OPTION...]", "--rollback [N] [OPTION...]", "--history"},
      .description =
          {"NEW is a topology.conf, a topology.yaml, a patch such as 'slurmtopo node' prints, or a "
           "staged config directory. apply lints the "
           "config as it would be, shows the difference and asks. It then backs the files up, "
           "writes them atomically, sets TopologyPlugin if need be, reconfigures once, and checks "
           "that the controller answers, shows the intended topology and has drained no node. On "
           "any failure it restores the old files. It never restarts a daemon.",
           "If bubblewrap is installed, apply first rehearses the change: a second slurmctld loads "
           "the new files and a copy of the saved state in a sandbox. If that loses a job, a "
           "reservation or a live edit, the change is refused.",
           "When files and controller agree it does nothing, and when only the controller is "
           "behind it only reconfigures, so it is safe to run from cron.",
           "It always refuses a result that slurmctld would not start with, a file that has "
           "changed since the plan was shown, and a change that needs a restart. Each other guard "
           "has a name for --allow: new-errors (the result adds an error finding), many-nodes "
           "(more than a tenth of the nodes, or 72, are removed or moved), jobs (a job would fail "
           "or never start), live-edits (edits made with scontrol would be undone), pending-edits "
           "(other edits to slurm.conf would be loaded), plugin-change (one topology plugin "
           "replaces another), state-loss (StateSaveLocation or a similar key changes), "
           "managed-file (a file is marked as managed by another tool), distribution (a changed "
           "file may not reach a slurmd or a backup controller), paths (a newly named program, key "
           "or directory cannot be used), upgrade (the reconfigure would start another release), "
           "repeat (the same change has failed before) and later-edits (a rollback would undo "
           "later edits too).",
           "The lock, the journal, the log and the backups are in .slurmtopo in the config "
           "directory. After a kill at any point, the next run finishes or undoes the interrupted "
           "change."},
      .operands = Completes::files,
      .options =
          {{.name = "yes", .letter = 'y', .help = "do not ask"},
           {.name = "dry-run",
            .letter = 'n',
            .help = "show the plan and any refusal, and change nothing"},
           {.name = "no-reconfigure", .help = "write the files, and leave the controller as it is"},
           {.name = "no-rehearsal", .help = "do not try the change on a second slurmctld first"},
           {.name = "allow",
            .value_name = "GUARD",
            .help = "go ahead even if this guard refuses",
            .choices = apply::guard_names(),
            .is_repeatable = true},
           {.name = "rollback",
            .help = "undo the last change or, with N, every change after change N"},
           {.name = "history", .help = "list the changes that were made, with their numbers"}},
      .settings = apply::apply_setting_specs(),
      .examples = {{"Keep the topology in sync with the inventory",
                    "slurmtopo gen slurm.json | slurmtopo apply --yes -"},
                   {"See whether a staged directory would be refused",
                    "slurmtopo apply --dry-run staged/"},
                   {"Undo the last change", "slurmtopo apply --rollback"}},
      .exits = {{Exit::done, "The change is made and checked, or there was nothing to do."},
                {Exit::found, "It was refused, and nothing was changed."},
                {Exit::bad_input, "Bad usage, or empty or unreadable input; nothing was changed."},
                {Exit::restored, "It failed, and the old state is back."},
                {Exit::needs_a_person, "It failed, and you must act: the message says how."}},
      .run = run_apply,
  };
}

}  // namespace slurmtopo::commands
