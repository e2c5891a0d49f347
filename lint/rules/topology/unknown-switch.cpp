#include <fmt/format.h>

#include <algorithm>

#include "lint/engine/rule.hpp"
#include "lint/rules/topology/shared/topologies.hpp"
#include "parsers/hostlist/fold.hpp"

namespace slurmtopo::lint::unknown_switch {
namespace {

std::string help_for(const ResolvedTopology& resolved, const Cluster& cluster,
                     std::string_view child) {
  if (cluster.find_node(child)) return "this is a node: list it under nodes, not under switches";
  std::vector<std::string_view> roots;
  for (const std::uint32_t root : resolved.roots) {
    if (resolved.written->units[root].children.empty()) {
      roots.push_back(resolved.units[root].name);
    }
  }
  return did_you_mean(child, roots);
}

void check(const Cluster& cluster, Report& report) {
  std::size_t found = 0;
  for (const ResolvedTopology& resolved : resolved_topologies(cluster)) {
    if (resolved.kind() != TopologyKind::tree || is_topology_file_broken(cluster)) continue;
    const auto& index_of = resolved.index_of;
    // A name that is given twice is most likely the one that is missing.
    if (index_of.size() != resolved.units.size()) continue;
    for (const WrittenUnit& parent : resolved.written->units) {
      std::vector<std::string_view> unknown;
      std::ranges::copy_if(parent.children, std::back_inserter(unknown),
                           [&](std::string_view child) { return !index_of.contains(child); });
      if (unknown.empty()) continue;
      const std::string help =
          ++found <= most_suggestions ? help_for(resolved, cluster, unknown.front()) : "";
      report.add({
          .span = parent.children_text.span,
          .message = fmt::format("switch {} has children that are not defined: {}",
                                 quote(parent.name.value), fold_briefly(unknown, cluster.release)),
          .help = help.empty() ? "define them, or remove them here" : help,
      });
    }
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "unknown-switch",
    .level = Level::fatal,
    .summary = "A switch has a child that is not defined.",
    .why =
        "Every child needs a SwitchName line of its own. Names are compared with their case and "
        "padding.",
    .bad = {.topology_conf = "SwitchName=leaf1 Nodes=n[01-04]\n"
                             "SwitchName=leaf2 Nodes=n[05-08]\n"
                             "SwitchName=spine Switches=leaf[1-3]\n"},
    .good = {.topology_conf = "SwitchName=leaf1 Nodes=n[01-04]\n"
                              "SwitchName=leaf2 Nodes=n[05-08]\n"
                              "SwitchName=spine Switches=leaf[1-2]\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::unknown_switch
