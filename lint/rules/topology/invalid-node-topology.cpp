#include <algorithm>

#include "lint/engine/folded_findings.hpp"
#include "lint/engine/rule.hpp"
#include "lint/rules/topology/shared/self_placements.hpp"
#include "lint/rules/topology/shared/topologies.hpp"
#include "model/releases/topology.hpp"
#include "parsers/hostlist/fold.hpp"

namespace slurmtopo::lint::invalid_node_topology {
namespace {

/// Slurm places the nodes in the order of their names, and one may build on an earlier one.
std::vector<const NodeKind*> self_placing_kinds(const Cluster& cluster) {
  std::vector<const NodeKind*> kinds;
  for (const NodeKind& kind : cluster.node_kinds) {
    if (!kind.nodes.empty() && kind.entry.find("Topology") != nullptr) kinds.push_back(&kind);
  }
  std::ranges::sort(kinds, natural_less,
                    [&](const NodeKind* kind) { return cluster.names[kind->nodes.front()]; });
  return kinds;
}

void check(const Cluster& cluster, Report& report) {
  const std::vector<const NodeKind*> kinds = self_placing_kinds(cluster);
  if (kinds.empty() || !knows_topology_names(cluster) || is_topology_file_broken(cluster)) return;
  SelfPlacer placer(cluster);
  FoldedFindings findings;
  for (const NodeKind* kind : kinds) {
    const Field& field = *kind->entry.find("Topology");
    for (const std::string_view item : split(field.value)) {
      auto finding = placer.place(kind->nodes, item);
      if (!finding) continue;
      finding->span = field.span_of(item);
      finding->message = "Topology= cannot place a node: " + finding->message;
      finding->nodes = kind->nodes;
      findings.add(std::move(*finding));
    }
  }
  findings.move_to(report);
}

}  // namespace

extern constinit const Rule rule{
    .id = "invalid-node-topology",
    .level = Level::fatal,
    .summary = "A node's Topology= names no place in a topology.",
    .why =
        "The forms are NAME:BLOCK, NAME:SWITCH[:NEW...], NAME:RING:POSITION and NAME:TORUS:X:Y:Z. "
        "Without topology.yaml, NAME is 'default'.",
    .releases = behaviour::named_topologies,
    .bad = {.slurm_conf = "TopologyPlugin=topology/block\n"
                          "NodeName=n[01-04] Topology=default:rack1\n"
                          "NodeName=n[05-08] Topology=default:rack3\n"
                          "PartitionName=gpu Nodes=ALL Default=YES\n",
            .topology_conf = "BlockName=rack1\n"
                             "BlockName=rack2\n"
                             "BlockSizes=4\n"},
    .good = {.slurm_conf = "TopologyPlugin=topology/block\n"
                           "NodeName=n[01-04] Topology=default:rack1\n"
                           "NodeName=n[05-08] Topology=default:rack2\n"
                           "PartitionName=gpu Nodes=ALL Default=YES\n",
             .topology_conf = "BlockName=rack1\n"
                              "BlockName=rack2\n"
                              "BlockSizes=4\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::invalid_node_topology
