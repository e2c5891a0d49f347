#include "tools/apply/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "parsers/topology/marks.hpp"
#include "tools/apply/drift.hpp"
#include "tools/apply/file_differences.hpp"
#include "tools/apply/outcome.hpp"

namespace slurmtopo::apply {
namespace {

bool is_topology_file(const plan::FileChange& change) {
  return is_topology_name(change.path.filename().native());
}

/// gen finds a block by the id in its mark, so a new id must be stored.
bool has_new_marks(const plan::FileChange& change) {
  const std::vector<Mark> marks = marks_in(change.after.value_or(""));
  return !marks.empty() && marks != marks_in(change.before.value_or(""));
}

/// A topology file that only words the deployed one otherwise is not worth a write.
bool only_rewords(const Request& request, const plan::Diff& diff,
                  std::span<const lint::Finding> before) {
  const auto& changes = request.proposal.changes;
  return request.source == Source::topology_file && changes.size() == 1 && changes.front().before &&
         is_topology_file(changes.front()) && !has_new_marks(changes.front()) && diff.empty() &&
         !plan::has_fatal(before) &&
         std::ranges::none_of(diff.findings_cleared.findings, [](const lint::Finding& each) {
           return each.level >= lint::Level::error;
         });
}

/// A block prints the names that it is given, so the topology does not show whether they count.
bool topology_awaits_nodes(const PlannedChange& change) {
  const NodeSet listed = names_in_topologies(change.after);
  const auto is_listed = [&](std::string_view name) {
    const auto node = change.after.names.find(name);
    return node && listed.contains(*node);
  };
  const auto& names = change.circumstances.awaited_nodes;
  const std::set<std::string_view> awaited(names.begin(), names.end());
  return std::ranges::any_of(change.differences,
                             [&](const LiveDifference& each) {
                               return each.cause == LiveDifference::Cause::added_nodes &&
                                      is_listed(each.name);
                             }) ||
         std::ranges::any_of(change.live->nodes, [&](const LiveNode& node) {
           return awaited.contains(node.name) && node.is_dynamic() && node.topology.empty() &&
                  is_listed(node.name);
         });
}

bool forgets_repeated_blocks(const PlannedChange& change) {
  return std::ranges::any_of(
      nodes_that_repeat_blocks(change.after, *change.live),
      [&](const LiveNode* node) { return !keeps_own_placement(*node, change.after.release); });
}

bool has_unloaded_edits(const PlannedChange& change) {
  return !change.live->config.runs_deployed_slurm_conf ||
         !change.circumstances.unknown_files.empty() ||
         !change.loaded_differences(LiveDifference::Cause::pending_edit).empty();
}

bool needs_reconfigure(const PlannedChange& change, const Plan& plan) {
  if (!plan.diff.empty() || !std::ranges::all_of(plan.writes, is_topology_file)) return true;
  if (change.live == nullptr) return false;
  const bool wants_edits_loaded =
      change.source != Source::topology_file || change.policy.allows(guards::pending_edits.name);
  return (plan.catching_up && !plan.catching_up->empty()) || topology_awaits_nodes(change) ||
         forgets_repeated_blocks(change) || (wants_edits_loaded && has_unloaded_edits(change));
}

/// What counts is how far the controller moves, whatever the deployed files say.
void count_displaced(PlannedChange& change, const Plan& plan) {
  const plan::Diff& diff = plan.catching_up && plan.reconfigures ? *plan.catching_up : plan.diff;
  std::set<std::string_view> names;
  for (const NodeId node : diff.nodes_removed_or_moved()) names.insert(diff.names[node]);
  for (const LiveDifference& each : change.differences) {
    const bool goes = each.subject == LiveDifference::Subject::node && each.removes();
    if (goes && plan.reconfigures) names.insert(each.name);
  }
  change.displaced.assign(names.begin(), names.end());
  const std::size_t live_nodes = change.live != nullptr ? change.live->nodes.size() : 0;
  change.node_count = std::max(change.before.names.size(), static_cast<NodeId>(live_nodes));
}

/// lint only warns of cloud nodes with no place, which a site may place by hand. But a change that
/// leaves them so, as a listing of the running machines does, takes large jobs away.
bool counts_as_error(const lint::Finding& finding) {
  return finding.level == lint::Level::error ||
         (finding.rule->id == "uncovered-node" && finding.level == lint::Level::warning &&
          finding.given_level == lint::Level::warning);
}

void ask_guards(const PlannedChange& change, Plan& plan) {
  for (const Guard* guard : all_guards()) {
    const bool has_a_say = plan.has_work() && (plan.reconfigures || !guard->needs_reconfigure) &&
                           (guard->binds_rollback || change.source != Source::backup);
    if (!has_a_say && guard != &guards::fatal_result) continue;
    auto objection = guard->check(change);
    if (!objection) continue;
    (change.policy.allows(guard->name) ? plan.waived : plan.refusals)
        .push_back({guard->name, std::move(*objection)});
    // What else a config would do that cannot be loaded is guesswork.
    if (guard == &guards::fatal_result) return;
  }
}

/// A refusal shows its own findings, also where the difference is not seen.
void drop_refused_findings(Plan& plan) {
  std::set<std::pair<Span, std::string_view>> refused;
  for (const Refusal& refusal : plan.refusals) {
    for (const lint::Finding& each : refusal.objection.findings)
      refused.emplace(each.span, each.message);
  }
  std::erase_if(plan.diff.findings_added.findings, [&](const lint::Finding& each) {
    return refused.contains({each.span, each.message});
  });
}

void add_notes(const PlannedChange& change, Plan& plan) {
  if (change.live == nullptr) return;
  if (!plan.has_work() && has_unloaded_edits(change)) {
    plan.notes.push_back(fmt::format(
        "{} edits that the controller has not loaded",
        change.live->config.runs_deployed_slurm_conf ? "the config may have" : "slurm.conf has"));
  }
  if (plan.reconfigures && plan.refusals.empty()) {
    for (const auto& path : change.circumstances.unknown_files) {
      plan.notes.push_back(fmt::format(
          "{} has changed since the controller loaded it, and there is no copy to show how",
          printable(path.native())));
    }
  }
  const auto adds_nodes = [](const LiveDifference& each) {
    return each.subject == LiveDifference::Subject::node && each.adds();
  };
  if (plan.reconfigures && keeps_live_partitions(change.after) &&
      std::ranges::any_of(change.differences, adds_nodes)) {
    plan.notes.emplace_back(
        "with ReconfigFlags=KeepPartInfo, new nodes may have to be added to their partitions with "
        "scontrol");
  }
}

}  // namespace

Plan make_plan(const Request& request) {
  PlannedChange change{request};
  const auto findings_before = lint::run_rules(request.before, request.policy.lint);
  change.findings = &request.before == &request.after
                        ? findings_before
                        : lint::run_rules(request.after, request.policy.lint);
  Plan plan{.diff =
                plan::compare_configs({&request.before, &request.deployed_files, findings_before},
                                      {&request.after, &request.proposal.files, change.findings})};
  if (const auto& obstacle = request.proposal.obstacle) {
    plan.refusals.push_back({.objection = {.message = obstacle->what(), .help = obstacle->help()}});
    return plan;
  }
  std::ranges::copy_if(plan.diff.findings_added.findings, std::back_inserter(change.added_errors),
                       counts_as_error);
  change.needs_restart = plan.diff.needs_restart;
  change.differences = all_differences(request);
  if (request.live != nullptr) {
    change.runs_deployed_topology =
        plan::compare_with_controller(*request.live, request.before).empty();
    if (!change.runs_deployed_topology) {
      plan.catching_up = plan::compare_with_controller(*request.live, request.after);
    }
  }
  if (only_rewords(request, plan.diff, findings_before)) {
    plan.notes.emplace_back(
        "the input differs from the deployed file only in comments or layout, and is not written");
  } else {
    plan.writes = request.proposal.changes;
  }
  change.writes = plan.writes;
  plan.reconfigures = request.policy.may_reconfigure && needs_reconfigure(change, plan);
  count_displaced(change, plan);
  ask_guards(change, plan);
  drop_refused_findings(plan);
  add_notes(change, plan);
  return plan;
}

}  // namespace slurmtopo::apply
