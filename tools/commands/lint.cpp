#include <algorithm>

#include "lint/engine.hpp"
#include "lint/reports/json.hpp"
#include "lint/reports/text.hpp"
#include "tools/commands/invocation.hpp"

namespace slurmtopo::commands {
namespace {

Exit run_lint(Invocation& invocation) {
  const auto& paths = invocation.operands();
  const auto cluster =
      paths.empty() ? invocation.read_deployed() : invocation.site_at(paths.front()).read();
  const auto findings = lint::run_rules(*cluster);
  Console& console = invocation.console();
  console.print(invocation.value("format") == "json"
                    ? lint::json_report(*cluster, findings)
                    : lint::text_report(*cluster, findings, console.palette()));
  const auto fails = [](const lint::Finding& finding) {
    return finding.level >= lint::Level::error;
  };
  return std::ranges::any_of(findings, fails) ? Exit::found : Exit::done;
}

}  // namespace

Command lint_command() {
  return {
      .name = "lint",
      .summary = "say what Slurm will really do with a config",
      .synopses = {"[DIR]"},
      .operands = Completes::files,
      .options = {{.name = "format",
                   .value_name = "FORMAT",
                   .help = "how to print the findings",
                   .choices = {"text", "json"}}},
      .examples = {{"Check the deployed config", "slurmtopo lint /etc/slurm"}},
      .run = run_lint,
  };
}

}  // namespace slurmtopo::commands
