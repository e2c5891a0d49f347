#include <fmt/format.h>

#include <algorithm>

#include "lint/rule.hpp"
#include "lint/support/topologies.hpp"
#include "model/releases/topology.hpp"
#include "parsers/node_list.hpp"

namespace slurmtopo::lint::function_in_topology {
namespace {

void check(const Cluster& cluster, Report& report) {
  const auto topologies = checked_topologies(cluster);
  if (topologies.empty() || topologies.front().kind() >= TopologyKind::ring) return;
  for (const auto& [name, nodes] : topologies.front().units) {
    if (!is_hostlist_function(nodes->text.value)) continue;
    const auto call = std::ranges::find_if(nodes->undefined, [&](NodeId node) {
      return consults_topology(cluster.names[node], cluster.release);
    });
    if (call == nodes->undefined.end()) continue;
    report.add({
        .span = nodes->text.span,
        .message =
            fmt::format("{} asks the topology that it is part of", quote(cluster.names[*call])),
        .help = "list the nodes by name",
    });
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "function-in-topology",
    .level = Level::fatal,
    .summary = "The default topology lists its nodes with block{}, switch{} or their kin.",
    .why =
        "These functions ask the default topology, which is not built yet, and the controller "
        "crashes. feature{} does work here.",
    .releases = behaviour::topology_cannot_consult_itself,
    .bad = {.topology_conf = "SwitchName=leaf1 Nodes=n[01-04]\n"
                             "SwitchName=leaf2 Nodes=n[05-08]\n"
                             "SwitchName=spine Nodes=switch{leaf1}\n"},
    .good = {.topology_conf = "SwitchName=leaf1 Nodes=n[01-04]\n"
                              "SwitchName=leaf2 Nodes=n[05-08]\n"
                              "SwitchName=spine Switches=leaf[1-2]\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::function_in_topology
