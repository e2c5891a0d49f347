#include <fmt/format.h>

#include <algorithm>

#include "lint/engine/rule.hpp"
#include "lint/rules/topology/shared/topologies.hpp"
#include "model/cluster/values.hpp"
#include "model/releases/topology.hpp"
#include "model/topology/block_sizes.hpp"
#include "model/topology/self_placements.hpp"
#include "parsers/hostlist/node_list.hpp"

namespace slurmtopo::lint::empty_topology {
namespace {

/// Whether something asks the topology for its units while the controller starts.
bool is_consulted_at_start(const Cluster& cluster, TopologyKind kind, std::string_view name,
                           bool is_default) {
  const auto names_it = [name](const NodeKind& nodes) {
    return names_topology(nodes.entry.value("Topology"), name);
  };
  if (std::ranges::any_of(cluster.node_kinds, names_it)) return true;
  if (!is_default) return false;
  const auto calls_it = [&](const Partition& partition) {
    return std::ranges::any_of(split(partition.nodes.text.value), [&](std::string_view item) {
      return consults_topology(item, cluster.release);
    });
  };
  return std::ranges::any_of(cluster.partitions, calls_it) ||
         (kind == TopologyKind::tree && Values(cluster)["TopologyParam"].has("SwitchAsNodeRank"));
}

void add_effect(const Cluster& cluster, const ResolvedTopology* resolved, Finding& finding) {
  const Release& release = cluster.release;
  if (release.has(behaviour::empty_topology_is_fatal)) return;
  const TopologyKind kind = resolved != nullptr ? resolved->kind() : cluster.plugin_kind();
  if (release.has(behaviour::empty_topology_crashes)) {
    const std::string_view name = resolved != nullptr ? resolved->written->name.value : "default";
    if (is_consulted_at_start(cluster, kind, name, resolved == nullptr || resolved->is_default)) {
      return;
    }
    finding.given_level = Level::error;
    finding.effect = "slurmctld starts, and crashes when it places a job";
  } else if (kind == TopologyKind::tree && release.has(behaviour::empty_tree_takes_no_job)) {
    finding.given_level = Level::error;
    finding.effect = "no job starts";
  } else {
    finding.given_level = Level::warning;
    finding.effect = "it places jobs with no topology";
  }
}

/// `resolved` is null for a topology.conf that says nothing.
void report_empty(const Cluster& cluster, const ResolvedTopology* resolved, Report& report) {
  Finding finding{.span = top_of(cluster, cluster.loaded_topology_file()->file),
                  .message = "topology.conf defines nothing",
                  .help = "fill it in, or remove TopologyPlugin"};
  if (resolved != nullptr) {
    finding.span = resolved->written->name.span;
    finding.message =
        fmt::format("{} defines no {}{}", file_name(cluster.loaded_topology_file()->format),
                    resolved->noun(), of_topology(cluster, *resolved->written));
    finding.help = "add one, or remove the topology";
  }
  add_effect(cluster, resolved, finding);
  report.add(std::move(finding));
}

bool lists_no_name(const ResolvedTopology& resolved) {
  return std::ranges::all_of(resolved.written->units,
                             [](const WrittenUnit& unit) { return unit.nodes.undefined.empty(); });
}

void check(const Cluster& cluster, Report& report) {
  const TopologyFile* file = cluster.loaded_topology_file();
  if (file == nullptr || is_topology_file_broken(cluster)) return;
  const TopologyKind plugin = cluster.plugin_kind();
  if (file->topologies.empty() && plugin != TopologyKind::torus3d &&
      has_topology_plugin(cluster.release, plugin)) {
    report_empty(cluster, nullptr, report);
  }
  for (const ResolvedTopology& resolved : resolved_topologies(cluster)) {
    if (resolved.units.empty() && resolved.kind() != TopologyKind::flat) {
      report_empty(cluster, &resolved, report);
    } else if (lacks_base_size(cluster, resolved) && lists_no_name(resolved)) {
      report.add({
          .span = resolved.written->units.front().name.span,
          .message = fmt::format("no block{} has nodes, and no size is set",
                                 of_topology(cluster, *resolved.written)),
          .help = "set the block sizes, so that nodes can join later",
      });
    }
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "empty-topology",
    .level = Level::fatal,
    .summary = "A topology has no block, switch or ring, or no way to find its base block size.",
    .why =
        "A generator that found no nodes leaves such a file. It stops the controller from 25.11, "
        "and 25.05 crashes later. Blocks that wait for dynamic nodes need BlockSizes.",
    .bad = {.slurm_conf = "TopologyPlugin=topology/block\n"
                          "NodeName=n[01-08]\n"
                          "PartitionName=gpu Nodes=ALL Default=YES\n",
            .topology_conf = "# no racks found\n"},
    .good = {.topology_conf = "BlockName=rack1 Nodes=n[01-04]\n"
                              "BlockName=rack2 Nodes=n[05-08]\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::empty_topology
