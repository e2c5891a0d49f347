#include "tools/cli/config_edits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "lint/engine/engine.hpp"
#include "parsers/conf/config_files.hpp"
#include "parsers/edit/patch_reader.hpp"
#include "tools/cli/lint/options.hpp"
#include "tools/cli/print_patch.hpp"
#include "tools/diff/parts.hpp"
#include "tools/output/reports/text.hpp"

namespace slurmtopo::commands {
namespace {

void put_content(const std::filesystem::path& path, const std::optional<std::string>& content,
                 const Site& site) {
  if (content) {
    sys::disk().write(path, *content, site.slurm_conf());
  } else {
    sys::disk().remove(path);
  }
}

/// All of them, or none.
void write_changes(const Site& site, std::span<const plan::FileChange> changes) {
  site.refuse_to_edit_cache();
  std::size_t done = 0;
  try {
    for (; done < changes.size(); ++done)
      put_content(changes[done].path, changes[done].after, site);
  } catch (const sys::WriteError&) {
    for (const plan::FileChange& change : changes.first(done) | std::views::reverse)
      put_content(change.path, change.before, site);
    throw;
  }
}

}  // namespace

void print_notices(const Notices& notices, Console& console) {
  for (const auto& [kind, message, help] : notices.all()) {
    if (kind == Notice::Kind::note) {
      console.note(message, help);
    } else {
      console.warn(message, help);
    }
  }
}

void require_editable(const Cluster& cluster) {
  if (!cluster.slurm_conf || cluster.slurm_conf->records.empty()) {
    throw Error(
        fmt::format("there is no slurm.conf to edit in {}", quote(cluster.directory.native())),
        "name the config directory with -C DIR");
  }
  for (const Problem& problem : cluster.problems) {
    using enum Problem::Kind;
    if (problem.kind == invisible_character || problem.kind == special_include ||
        problem.kind == ignored_yaml)
      continue;
    throw Error(fmt::format("{}: {}", cluster.sources.place(problem.span), problem.message),
                "nodes can be edited only in a config that can be read completely: fix what "
                "'slurmtopo lint' reports");
  }
  if (!cluster.knows_all_nodes || !cluster.repeated_nodes.empty()) {
    throw Error("slurm.conf defines a node twice, or has a NodeName line that cannot be read",
                "fix what 'slurmtopo lint' reports");
  }
}

bool report_new_findings(const Site& site, const Cluster& before, const Cluster& after,
                         Console& console) {
  lint::Options options = lint_options(site);
  options.least = lint::Level::warning;
  const std::vector<lint::Finding> found = lint::run_rules(after, options);
  if (found.empty()) return false;
  const std::vector<lint::Finding> known = lint::run_rules(before, options);
  plan::Diff diff{.release = after.release};
  const plan::ComparedCluster side_before(before, diff.names);
  const plan::ComparedCluster side_after(after, diff.names);
  plan::compare_findings({.cluster = &before, .findings = known}, side_before,
                         {.cluster = &after, .findings = found}, side_after, diff);
  std::vector<lint::Finding>& added = diff.findings_added.findings;
  std::erase_if(added,
                [](const lint::Finding& finding) { return finding.level < lint::Level::warning; });
  if (added.empty()) return false;
  console.print_aside(lint::text_report(after, added, console.aside_palette()));
  if (plan::has_fatal(added)) {
    throw Error(
        fmt::format("Slurm {} would not start with the result", after.release.name()),
        "nothing was printed or written; the lines above are those of the files as they would be");
  }
  return std::ranges::count(added, lint::Level::error, &lint::Finding::level) > 0;
}

void print_or_write(const Invocation& invocation, const Site& site,
                    std::vector<plan::FileChange> changes) {
  Console& console = invocation.console();
  if (invocation.has("write")) {
    write_changes(site, changes);
    for (const plan::FileChange& change : changes)
      console.say(fmt::format("{} {}", change.after ? "wrote" : "removed",
                              printable(change.path.native())));
    return;
  }
  if (changes.empty()) console.print(plan::empty_patch);
  for (plan::FileChange& change : changes) change.path = path_from(site.directory, change.path);
  print_patch(changes, console);
}

}  // namespace slurmtopo::commands
