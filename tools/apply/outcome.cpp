#include "tools/apply/outcome.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "lint/engine/engine.hpp"
#include "model/cluster/settings.hpp"
#include "tools/apply/job_harm.hpp"
#include "tools/apply/live_differences.hpp"
#include "tools/diff/diff.hpp"

namespace slurmtopo::apply {

std::string shortfall(const LiveState& live, const Cluster& files) {
  if (!plan::compare_with_controller(live, files).empty())
    return "does not show the intended topology";
  return live.config.runs_deployed_slurm_conf ? "" : "has not loaded this slurm.conf";
}

std::vector<std::string> jobs_ended_by(const Cluster& files, const LiveState& live) {
  std::unordered_set<std::string_view> dynamic;
  for (const LiveNode& node : live.nodes) {
    if (node.is_dynamic()) dynamic.insert(node.name);
  }
  const auto stays = [&](const std::string& node) { return dynamic.contains(node); };
  const auto is_defined = [&](std::string_view name) {
    return files.find_partition(name) != nullptr;
  };
  std::vector<std::string> ids;
  for (const LiveJob& job : live.jobs) {
    if (!std::ranges::all_of(undefined_nodes_of(job, files), stays) ||
        !(std::ranges::all_of(split(job.partitions), is_defined) || keeps_live_partitions(files))) {
      ids.push_back(job.id);
    }
  }
  return ids;
}

std::optional<std::string> why_not_reload(const Cluster& old_files, const LiveState& earlier,
                                          const LiveState& now) {
  if (plan::has_fatal(lint::run_rules(old_files, {.least = lint::Level::fatal})))
    return "slurmctld would not start with them";
  if (const auto ids = jobs_ended_by(old_files, now); !ids.empty()) {
    return "loading them would end " + counted(ids.size(), "job");
  }
  const auto waiting = live_differences(old_files, old_files, earlier);
  for (const LiveDifference& each : live_differences(old_files, old_files, now)) {
    if (each.cause == LiveDifference::Cause::pending_edit &&
        std::ranges::binary_search(waiting, each)) {
      return "they hold edits that the controller has never loaded";
    }
  }
  return std::nullopt;
}

NodeSet names_in_topologies(const Cluster& cluster) {
  NodeSetUnion listed;
  for (const Topology* topology : cluster.loaded_topologies()) {
    for (const WrittenUnit& unit : topology->units) listed.add(unit.nodes.written());
  }
  return listed.result();
}

std::vector<std::string> awaited_nodes(const Cluster& files, const LiveState& live) {
  if (!files.has_dynamic_nodes()) return {};
  NodeSetUnion existing;
  existing.add(files.all_nodes());
  for (const LiveNode& node : live.nodes) {
    if (const auto id = files.names.find(node.name)) existing.add(*id);
  }
  const auto names = files.names.of(names_in_topologies(files) - existing.result());
  return {names.begin(), names.end()};
}

std::string fingerprint(const Cluster& files, const LiveState& live) {
  std::string text(live.config.hash);
  for (FileId file = 0; file < files.sources.size(); ++file) text += files.sources[file].content;
  for (const LiveTopology& topology : live.topologies) {
    for (const LiveUnit& unit : topology.units) text += unit.name + unit.nodes + unit.children;
  }
  return fmt::format("{:016x}", hash_ignoring_case(text));
}

}  // namespace slurmtopo::apply
