#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "lint/engine/fixes.hpp"
#include "lint/engine/other_releases.hpp"
#include "parsers/conf/config_files.hpp"
#include "tools/cli/config_input.hpp"
#include "tools/cli/lint/options.hpp"
#include "tools/cli/lint/paths.hpp"
#include "tools/cli/print_patch.hpp"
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

  [[nodiscard]] lint::Linted linted() const { return {cluster.get(), findings, input.stand_in}; }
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
      std::ranges::count(invocation.operands(), "-") > 0) {
    throw Error("--fix cannot change standard input", "add --dry-run for a patch, or name a file");
  }
}

ConfigInput lint_input(const Invocation& invocation, const fs::path& path) {
  if (is_a_directory(path)) return {.site = invocation.site_at(path)};
  ConfigInput input = lone_file(invocation, path);
  if (!invocation.has("config-dir") || invocation.has("fix") ||
      input.stand_in.read_as.stem() != "topology") {
    return input;
  }
  return proposed_topology(invocation, invocation.site(), *invocation.read_deployed(),
                           input.files.read(input.stand_in.read_as).bytes, path);
}

std::vector<ConfigInput> lint_inputs(const Invocation& invocation) {
  const bool takes_changes = invocation.has("changed-files");
  if (invocation.operands().empty() && !takes_changes) {
    const Site& site = invocation.site();
    // It says what to do where nothing is deployed.
    if (!read_if_present(sys::disk(), site.directory / "slurm.conf")) {
      static_cast<void>(invocation.read_deployed());
    }
    return {{.site = site}};
  }
  std::vector<ConfigInput> inputs;
  for (const fs::path& path :
       takes_changes ? directories_touched(invocation) : paths_to_lint(invocation)) {
    inputs.push_back(lint_input(invocation, path));
  }
  return inputs;
}

lint::Fixed fix_in_memory(const Invocation& invocation, const ConfigInput& input,
                          const lint::Options& options) {
  return lint::fix_config(
      input.files, [&input](const Files& files) { return input.read(files); }, options,
      invocation.has("unsafe") ? lint::Fix::Safety::unsafe : lint::Fix::Safety::safe);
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

LintRun lint_one(const Invocation& invocation, ConfigInput input) {
  input.hardware = read_hardware(invocation, input.site);
  const lint::Options options = lint_options(input.site);
  LintRun run{.input = std::move(input)};
  if (invocation.has("fix")) {
    lint::Fixed fixed = fix_in_memory(invocation, run.input, options);
    run.fixes = changes_of(fixed, run.input.stand_in);
    if (!invocation.has("dry-run")) {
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
  const auto read_as = [&run](const Release& release) {
    ConfigInput other = run.input;
    other.site.release = release;
    return other.read();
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

Exit run_lint(Invocation& invocation) {
  check_lint_usage(invocation);
  std::vector<LintRun> runs;
  bool fails = false;
  for (ConfigInput& input : lint_inputs(invocation)) {
    const auto level = level_named(invocation.value("fail-on", &input.site).value_or("error"));
    const LintRun& run = runs.emplace_back(lint_one(invocation, std::move(input)));
    fails = fails || std::ranges::any_of(run.findings, [level](const lint::Finding& finding) {
              return finding.level >= level;
            });
  }
  if (invocation.has("dry-run")) {
    print_fixes(runs, invocation.console());
  } else {
    print_lint_reports(invocation, runs);
  }
  return fails ? Exit::found : Exit::done;
}

}  // namespace

Command lint_command() {
  Command command{
      .name = "lint",
      .summary = "say what Slurm will really do with a config",
      .synopses = {"[OPTION...] [PATH...|-]"},
      .description =
          {"Checks slurm.conf, the topology file, gres.conf and cgroup.conf as one release of "
           "Slurm reads them, with no Slurm needed. A finding is fatal only if slurmctld will not "
           "start; an error if nodes or jobs are unusable, or the topology is not the one written; "
           "a warning if it works, but probably not as meant; and a note if it is advice.",
           "With no path it checks the deployed config. A file of a config stands for its whole "
           "directory, and a directory with no config for all those below it. Any other file, or "
           "'-' for standard input, gets the checks that are possible, and the report says which "
           "were not. With -C, a lone topology file is checked as a part of that config.",
           "The comment '# slurmtopo: ignore RULE REASON' suppresses a finding on its own line or "
           "the next, and slurmtopo.toml can set levels and suppress rules. Nothing lowers or "
           "hides a fatal finding.",
           "--fix makes the edits that cannot change scheduling, and touches no other byte. The "
           "report then lists what is left. A fix that would make the config worse is not made."},
      .operands = Completes::files,
      .options = {{.name = "format",
                   .value_name = "FORMAT",
                   .help = "how to print the findings",
                   .choices = {"text", "json", "sarif", "github"}},
                  {.name = "fail-on",
                   .value_name = "LEVEL",
                   .help = "exit with 1 from this level up (default: error)",
                   .choices = {lint::level_names.begin(), lint::level_names.end()},
                   .setting = "lint.fail_on"},
                  {.name = "fix", .help = "make the edits that cannot change scheduling"},
                  {.name = "unsafe", .help = "with --fix, also make those that can"},
                  {.name = "dry-run", .help = "with --fix, print a patch and change nothing"},
                  {.name = "changed-files",
                   .help = "lint the configs that the paths belong to, if any, even where they "
                           "were deleted (for commit hooks)"}},
      .settings = lint_option_settings(),
      .examples = {{"Check the deployed config", "slurmtopo lint /etc/slurm"},
                   {"Check it before an upgrade", "slurmtopo lint --slurm-version 26.05"},
                   {"See what can be fixed", "slurmtopo lint --fix --dry-run cluster"}},
      .exits = {{Exit::done, "No finding at or above --fail-on."},
                {Exit::found, "Findings at or above --fail-on."},
                {Exit::bad_input, "Bad usage or unreadable input."}},
      .run = run_lint,
  };
  command.settings.push_back({.key = "lint.fail_on",
                              .help = "The lowest level that makes lint exit with 1.",
                              .example = R"("warning")"});
  std::ranges::move(hardware_options(), std::back_inserter(command.options));
  std::ranges::move(hardware_settings(), std::back_inserter(command.settings));
  return command;
}

}  // namespace slurmtopo::commands
