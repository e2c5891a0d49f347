#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "lint/engine/fixes.hpp"
#include "lint/engine/other_releases.hpp"
#include "lint/engine/templates.hpp"
#include "parsers/conf/config_files.hpp"
#include "tools/cli/config_input.hpp"
#include "tools/cli/lint/options.hpp"
#include "tools/cli/lint/paths.hpp"
#include "tools/cli/lint/templates.hpp"
#include "tools/cli/print_patch.hpp"
#include "tools/diff/formats.hpp"
#include "tools/output/reports/formats.hpp"
#include "tools/output/reports/text.hpp"
#include "tools/system/disk.hpp"

namespace slurmtopo::commands {
namespace {

namespace fs = std::filesystem;

/// One config from its reading to its report.
struct LintRun {
  ConfigInput input;
  std::unique_ptr<Cluster> cluster;
  std::vector<lint::Finding> findings;
  std::vector<plan::FileChange> fixes;
  std::string gaps;
  std::vector<UncheckedFile> unchecked;

  [[nodiscard]] lint::Linted linted() const {
    return {cluster.get(), findings, input.stand_in, gaps, unchecked};
  }
};

void check_lint_usage(const Invocation& invocation) {
  for (const std::string_view option : {"unsafe", "dry-run"}) {
    if (invocation.has(option) && !invocation.has("fix")) {
      throw Error(fmt::format("--{} needs --fix", option), fmt::format("write --fix --{}", option));
    }
  }
  if (invocation.has("dry-run") && invocation.value("format").value_or("text") != "text") {
    throw Error("--fix --dry-run prints a patch, and no report", "leave out --format");
  }
  if (invocation.has("fix") && !invocation.has("dry-run") &&
      (std::ranges::count(invocation.operands(), "-") > 0 || invocation.has("stdin-filename"))) {
    throw Error("--fix cannot change standard input", "add --dry-run for a patch, or name a file");
  }
}

plan::ReadAs reader_of(const ConfigInput& input) {
  return [&input](const Files& files, const Release& release) {
    ConfigInput other = input;
    other.site.release = release;
    return other.read(files);
  };
}

/// Nothing without --upgrade-to.
std::optional<Release> upgrade_goal(const Invocation& invocation, const Release& present) {
  const auto text = invocation.value("upgrade-to");
  if (!text) return std::nullopt;
  if (present.origin() == Release::Origin::assumed) {
    throw Error("--upgrade-to needs to know the release that runs now",
                "give --slurm-version, or set slurm_version in slurmtopo.toml");
  }
  const auto version = parse_version(*text);
  const auto is_it = [&](Version known) { return release_name(known) == release_name(*version); };
  if (!version || std::ranges::none_of(known_releases, is_it) || *version <= present.version()) {
    throw Error(fmt::format("cannot plan an upgrade from {} to {}", present.name(), quote(*text)),
                fmt::format("name a later release, up to {}", to_string(known_releases.back())));
  }
  return Release(*version);
}

lint::Fixed fix_in_memory(const Invocation& invocation, const ConfigInput& input,
                          const lint::Options& options) {
  const auto safety =
      invocation.has("unsafe") ? lint::Fix::Safety::unsafe : lint::Fix::Safety::safe;
  if (const auto goal = upgrade_goal(invocation, input.site.release)) {
    return plan::fix_for_both(input.files, reader_of(input), input.site.release, *goal, options,
                              safety);
  }
  return lint::fix_config(
      input.files, [&input](const Files& files) { return input.read(files); }, options, safety);
}

/// By their paths on disk.
std::vector<plan::FileChange> changes_of(const lint::Fixed& fixed, const lint::StandIn& stand_in) {
  std::vector<plan::FileChange> changes;
  for (const auto& [path, content] : fixed.files.changes()) {
    changes.push_back(
        {path == stand_in.read_as ? stand_in.name : path, fixed.originals.at(path), content});
  }
  return changes;
}

void write_fixes(std::span<const plan::FileChange> fixes, Console& console) {
  for (const auto& [path, before, after] : fixes) {
    if (read_if_present(sys::disk(), path) != before) {
      throw Error(fmt::format("{} changed while it was being fixed", quote(path.native())),
                  "nothing of this config was written; run the command again");
    }
  }
  for (const auto& [path, before, after] : fixes) {
    sys::disk().write(path, after.value_or(""));
    console.say("Fixed " + printable(path.native()));
  }
}

LintRun lint_literal_parts(ConfigInput input) {
  const auto& [read_as, name] = input.stand_in;
  auto cluster = std::make_unique<Cluster>(input.site.directory, input.site.release);
  const std::string& text =
      cluster->sources[cluster->sources.add(read_as, input.files.read(read_as).bytes)].content;
  auto [findings, gaps] = lint::lint_template(text, template_target(name, text), input.site.release,
                                              input.site.facts(), lint_options(input.site));
  return {std::move(input), std::move(cluster), std::move(findings), {}, std::move(gaps)};
}

LintRun lint_one(const Invocation& invocation, ConfigInput input) {
  if (input.is_template) return lint_literal_parts(std::move(input));
  input.hardware = read_hardware(invocation, input.site);
  input.host = host_facts(invocation, input);
  const lint::Options options = lint_options(input.site);
  LintRun run{.input = std::move(input)};
  if (invocation.has("fix")) {
    lint::Fixed fixed = fix_in_memory(invocation, run.input, options);
    run.fixes = changes_of(fixed, run.input.stand_in);
    if (!invocation.has("dry-run")) {
      run.input.site.refuse_to_edit_cache();
      write_fixes(run.fixes, invocation.console());
      for (const auto& [path, content] : fixed.files.changes())
        run.input.files.write(path, content.value_or(""));
      run.cluster = std::move(fixed.cluster);
      run.findings = std::move(fixed.findings);
    }
  }
  if (!run.cluster) {
    run.cluster = run.input.read();
    run.findings = lint::run_rules(*run.cluster, options);
  }
  if (invocation.has("dry-run")) return run;
  run.unchecked =
      unchecked_files(*run.cluster, run.input.is_lone_file ? nullptr : &run.input.files);
  const auto read_as = [&run](const Release& release) {
    return reader_of(run.input)(run.input.files, release);
  };
  lint::advise_pinning(*run.cluster, read_as, run.findings);
  return run;
}

/// Paths are from the working directory, or from the config's where it lies elsewhere.
void print_fixes(std::span<const LintRun> runs, Console& console) {
  std::map<fs::path, plan::FileChange> by_file;
  for (const LintRun& run : runs) {
    for (const plan::FileChange& fix : run.fixes) {
      const auto name =
          name_below(".", fix.path).value_or(path_from(run.input.site.directory, fix.path));
      by_file.try_emplace(path_from("/", fix.path), plan::FileChange{name, fix.before, fix.after});
    }
  }
  std::vector<plan::FileChange> changes;
  changes.reserve(by_file.size());
  for (auto& [path, change] : by_file) changes.push_back(std::move(change));
  print_patch(changes, console);
}

void print_lint_reports(const Invocation& invocation, std::span<const LintRun> runs) {
  Console& console = invocation.console();
  std::vector<lint::Linted> configs;
  for (const LintRun& run : runs) configs.push_back(run.linted());
  const std::string format = invocation.value("format").value_or("text");
  if (format == "json") {
    console.print(lint::json_report(
        configs, (runs.empty() ? invocation.site() : runs.front().input.site).release));
    return;
  }
  if (format == "sarif") {
    console.print(lint::sarif_report(configs));
    return;
  }
  for (const lint::Linted& linted : configs) {
    if (format == "github") {
      console.print(lint::github_report(linted));
      if (!console.is_quiet())
        console.print_aside(lint::text_summary(linted, console.aside_palette()));
      continue;
    }
    if (&linted != &configs.front() && !console.is_quiet()) console.print("\n");
    console.print(lint::text_report(linted, console.palette()));
    if (console.is_quiet()) continue;
    console.print((linted.findings.empty() ? "" : "\n") +
                  lint::text_summary(linted, console.palette()));
  }
}

bool fails(const Invocation& invocation, const Site& site,
           std::span<const lint::Finding> findings) {
  const auto level = level_named(invocation.value("fail-on", &site).value_or("error"));
  return std::ranges::any_of(
      findings, [level](const lint::Finding& finding) { return finding.level >= level; });
}

Exit print_upgrade_plan(const Invocation& invocation, std::vector<ConfigInput> inputs) {
  if (invocation.has("host"))
    throw Error("--upgrade-to does not check the host", "lint with --host after the upgrade");
  const std::string format = invocation.value("format").value_or("text");
  if (inputs.size() != 1 || inputs.front().is_template || (format != "text" && format != "json")) {
    throw Error("--upgrade-to makes a plan for one config, as text or JSON",
                "name one config directory");
  }
  ConfigInput input = std::move(inputs.front());
  const Release present = input.site.release;
  const Release goal = upgrade_goal(invocation, present).value_or(present);
  if (invocation.has("fix")) input = lint_one(invocation, std::move(input)).input;
  plan::Upgrade upgrade =
      plan::plan_upgrade(input.files, reader_of(input), present, goal, lint_options(input.site));
  upgrade.was_fixed = invocation.has("fix");
  Console& console = invocation.console();
  console.print(format == "json" ? plan::upgrade_json(upgrade, present)
                                 : plan::upgrade_text(upgrade, present, console.palette()));
  return fails(invocation, input.site, upgrade.findings) ? Exit::found : Exit::done;
}

Exit run_lint(Invocation& invocation) {
  check_lint_usage(invocation);
  std::vector<ConfigInput> inputs = lint_inputs(invocation);
  if (invocation.has("upgrade-to") && !invocation.has("dry-run"))
    return print_upgrade_plan(invocation, std::move(inputs));
  std::vector<LintRun> runs;
  runs.reserve(inputs.size());
  for (ConfigInput& input : inputs) runs.push_back(lint_one(invocation, std::move(input)));
  const bool has_failed = std::ranges::any_of(
      runs, [&](const LintRun& run) { return fails(invocation, run.input.site, run.findings); });
  if (invocation.has("dry-run")) {
    print_fixes(runs, invocation.console());
  } else {
    print_lint_reports(invocation, runs);
  }
  return has_failed ? Exit::found : Exit::done;
}

}  // namespace

Command lint_command() {
  Command command{
      .name = "lint",
      .summary = "say what Slurm will really do with a config",
      .synopses = {"[OPTION...] [PATH...|-]"},
      .description =
          {"Checks slurm.conf, slurmdbd.conf and the other files of a config as one release of "
           "Slurm reads them, with no Slurm needed. A finding is fatal only if slurmctld will not "
           "start; an error if nodes or jobs are unusable, or the topology is not the one written; "
           "a warning if it works, but probably not as meant; and a note if it is advice.",
           "With no path it checks the deployed config. Given one file of a config, it checks the "
           "whole config. Given a directory with no config, it checks all configs below it. Any "
           "other file, or '-' for standard input, is checked on its own, and the report says "
           "which checks were skipped. With -C, a single topology file is checked as a part of "
           "that config.",
           "On the deployed directory of a host that the config names, it also checks what that "
           "host's daemons need: users, owners and modes, directories, programs, keys, plugins and "
           "devices. It runs nothing that the config names.",
           "The comment '# slurmtopo: ignore RULE REASON' suppresses a finding on its own line or "
           "the next, and slurmtopo.toml can set levels and suppress rules. Nothing lowers or "
           "hides a fatal finding.",
           "--fix makes the edits that cannot change scheduling, and touches no other byte. The "
           "report then lists what is left. A fix that would make the config worse is not made.",
           "In a Jinja, ERB or {placeholder} template, such as slurm.conf.j2, lint checks the "
           "keys, values, plugins and syntax that do not depend on the tags. Tags in the deployed "
           "config, in a config directory that you name, or on standard input are reported as a "
           "mistake.",
           "--upgrade-to prints a plan: the releases to go through, the findings that are new, the "
           "defaults that change and the jobs that stop fitting. With --fix it makes the edits "
           "that work on both releases, and lists those that must wait until the upgrade. That "
           "includes the edits without which the new release would not start, even where they "
           "change scheduling."},
      .operands = Completes::files,
      .options = {{.name = "format",
                   .value_name = "FORMAT",
                   .help = "how to print the findings",
                   .choices = {"text", "json", "sarif", "github"}},
                  {.name = "fail-on",
                   .value_name = "LEVEL",
                   .help = "exit with 1 on findings of this level or higher (default: error)",
                   .choices = {lint::level_names.begin(), lint::level_names.end()},
                   .setting = "lint.fail_on"},
                  {.name = "fix",
                   .help =
                       "make the edits that cannot change scheduling, or that --upgrade-to needs"},
                  {.name = "unsafe", .help = "with --fix, also make those that can"},
                  {.name = "dry-run", .help = "with --fix, print a patch and change nothing"},
                  {.name = "upgrade-to",
                   .value_name = "X.YY",
                   .help = "plan the upgrade to this release",
                   .completes = Completes::releases},
                  {.name = "stdin-filename",
                   .value_name = "PATH",
                   .help = "lint standard input as this file of its config (for editors)",
                   .completes = Completes::files},
                  {.name = "changed-files",
                   .help = "lint the configs that the paths belong to, if any, even where they "
                           "were deleted (for commit hooks)"}},
      .settings = lint_option_settings(),
      .examples = {{"Check the deployed config", "slurmtopo lint /etc/slurm"},
                   {"Plan an upgrade", "slurmtopo lint --upgrade-to 26.05"},
                   {"See what can be fixed", "slurmtopo lint --fix --dry-run cluster"}},
      .exits = {{Exit::done, "No finding at or above --fail-on."},
                {Exit::found, "Findings at or above --fail-on."},
                {Exit::bad_input, "Bad usage or unreadable input."}},
      .run = run_lint,
  };
  command.settings.push_back({.key = "lint.fail_on",
                              .help = "The lowest level that makes lint exit with 1.",
                              .example = R"("warning")"});
  std::ranges::move(host_options(), std::back_inserter(command.options));
  std::ranges::move(hardware_options(), std::back_inserter(command.options));
  std::ranges::move(hardware_settings(), std::back_inserter(command.settings));
  return command;
}

}  // namespace slurmtopo::commands
