#include <fmt/format.h>

#include "lint/engine/rule.hpp"
#include "lint/rules/topology/shared/topologies.hpp"
#include "model/releases/topology.hpp"
#include "parsers/hostlist/hostlist.hpp"

namespace slurmtopo::lint::invalid_switch {
namespace {

constexpr std::size_t longest_name = 64;

void check_switch(const Cluster& cluster, const WrittenUnit& written, Report& report) {
  const auto add = [&](Span span, std::string_view fault, std::string help) {
    report.add({.span = span,
                .message = fmt::format("switch {} {}", quote(written.name.value), fault),
                .help = std::move(help)});
  };
  const Text& children = written.children_text;
  if (written.name.value.size() > longest_name && !cluster.loads_topology_yaml() &&
      cluster.release.has(behaviour::long_switch_name_is_fatal)) {
    add(written.name.span, fmt::format("has a name of more than {} characters", longest_name),
        "shorten it here and where it is a child");
  }
  if (written.nodes.is_given() && children.span.known()) {
    add(children.span, "has both nodes and child switches",
        "put the nodes on a switch of their own, and list it as a child");
  } else if (children.span.known() && written.children.empty() &&
             check_hostlist(children.value, cluster.release).has_names()) {
    add(children.span, "has an empty list of children", "list them, or remove the key");
  } else if (!written.nodes.is_given() && !children.span.known() &&
             !is_topology_file_broken(cluster) &&
             cluster.release.has(behaviour::childless_switch_is_fatal)) {
    add(written.name.span, "has neither nodes nor child switches", "give it some, or remove it");
  }
}

void check(const Cluster& cluster, Report& report) {
  for (const ResolvedTopology& resolved : resolved_topologies(cluster)) {
    if (resolved.kind() != TopologyKind::tree) continue;
    for (const WrittenUnit& written : resolved.written->units)
      check_switch(cluster, written, report);
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "invalid-switch",
    .level = Level::fatal,
    .summary = "A switch has both nodes and child switches, has neither, or has too long a name.",
    .why =
        "A switch is a leaf or a parent of switches. From 25.05 it may be empty, so that dynamic "
        "nodes can join it.",
    .bad = {.topology_conf = "SwitchName=leaf1 Nodes=n[01-04]\n"
                             "SwitchName=spine Switches=leaf1 Nodes=n[05-08]\n"},
    .good = {.topology_conf = "SwitchName=leaf1 Nodes=n[01-04]\n"
                              "SwitchName=leaf2 Nodes=n[05-08]\n"
                              "SwitchName=spine Switches=leaf[1-2]\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::invalid_switch
