#include <fmt/format.h>

#include "lint/engine/rule.hpp"
#include "lint/rules/topology/shared/topologies.hpp"
#include "parsers/hostlist/fold.hpp"

namespace slurmtopo::lint::doubly_placed_node {
namespace {

struct Overlap {
  NodeSetUnion nodes;
  /// The first two units that share a node.
  const WrittenUnit* first = nullptr;
  const WrittenUnit* second = nullptr;
  bool has_more_units = false;
};

Overlap find_overlap(const Cluster& cluster, const ResolvedTopology& resolved) {
  Overlap overlap;
  std::vector<const WrittenUnit*> unit_of(cluster.names.size());
  for (const WrittenUnit& unit : resolved.written->units) {
    for (const NodeId node : listed_nodes(cluster, unit.nodes)) {
      const WrittenUnit*& earlier = unit_of[node];
      // Two units of one name are a finding of their own.
      if (earlier == nullptr || earlier->name.value == unit.name.value) {
        earlier = &unit;
        continue;
      }
      overlap.nodes.add(node);
      if (overlap.first == nullptr) {
        overlap.first = earlier;
        overlap.second = &unit;
      }
      if (overlap.first != earlier || overlap.second != &unit) overlap.has_more_units = true;
    }
  }
  return overlap;
}

Finding finding_for(const Cluster& cluster, const ResolvedTopology& resolved,
                    const Overlap& overlap) {
  const NodeSet nodes = overlap.nodes.result();
  const std::string places =
      overlap.has_more_units
          ? fmt::format("more than one {}", resolved.noun())
          : fmt::format("{0} {1} and {0} {2}", resolved.noun(), quote(overlap.first->name.value),
                        quote(overlap.second->name.value));
  Finding finding{
      .span = overlap.second->nodes.text.span,
      .message = fmt::format("{} {} listed under {}", fold_briefly(nodes, cluster),
                             nodes.size() == 1 ? "is" : "are", places),
      .related = {{overlap.first->nodes.text.span, "first listed here"}},
      .nodes = nodes,
      .help = fmt::format("list each node under one {}", resolved.noun()),
  };
  if (resolved.kind() == TopologyKind::torus3d) return finding;
  finding.given_level = resolved.kind() == TopologyKind::tree ? Level::warning : Level::error;
  finding.effect = fmt::format(
      "it counts such a node twice, so a job meant for one {} may cross two", resolved.noun());
  return finding;
}

void check(const Cluster& cluster, Report& report) {
  const auto listed = [&](const WrittenUnit& unit) { return listed_nodes(cluster, unit.nodes); };
  for (const ResolvedTopology& resolved : resolved_topologies(cluster)) {
    // Quicker than finding out where, and seldom true.
    if (!share_nodes(resolved.written->units, listed)) continue;
    const Overlap overlap = find_overlap(cluster, resolved);
    if (overlap.first != nullptr) report.add(finding_for(cluster, resolved, overlap));
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "doubly-placed-node",
    .level = Level::fatal,
    .summary = "A node is in two blocks, rings or toruses, or on two leaf switches.",
    .why =
        "Slurm counts it in both, so a job that seems to fit one block or leaf may cross to "
        "another. For blocks it logs nothing. Only toruses must not share a node for the "
        "controller to start.",
    .bad = {.topology_conf = "BlockName=rack1 Nodes=n[01-04]\n"
                             "BlockName=rack2 Nodes=n[04-08]\n"
                             "BlockSizes=4\n"},
    .good = {.topology_conf = "BlockName=rack1 Nodes=n[01-04]\n"
                              "BlockName=rack2 Nodes=n[05-08]\n"
                              "BlockSizes=4\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::doubly_placed_node
