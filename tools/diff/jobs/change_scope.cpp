#include "tools/diff/jobs/change_scope.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include "model/base/text.hpp"

namespace slurmtopo::plan {
namespace {

bool begins_with_any(const ValueChange& change, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&change](std::string_view start) {
    return starts_with_ignoring_case(change.key, start);
  });
}

bool shifts_other_nodes(const TopologyDiff& topology) {
  const auto is_new_or_gone = [](const GroupChange& unit) {
    return unit.change != Change::changed || !unit.values.empty();
  };
  return topology.change != Change::changed || !topology.values.empty() ||
         !topology.regrouped.empty() || !topology.reordered.empty() ||
         std::ranges::any_of(topology.units, is_new_or_gone);
}

}  // namespace

ChangeScope::ChangeScope(const Diff& diff) {
  for (const ValueChange& change : diff.settings) {
    has_new_rules |=
        begins_with_any(change, {"Def", "Max", "SelectType", "EnforcePartLimits", "GresTypes",
                                 "Licenses", "JobSubmitPlugins", "SchedulerParameters"});
    has_new_layout |= begins_with_any(change, {"Topology", "DownNodes"});
    if (begins_with_any(change, {"JobSubmitPlugins", "CliFilter", "AccountingStorageEnforce"})) {
      unmodelled.insert("the change to " + printable(change.key));
    }
  }
  for (const GroupChange& file : diff.other_files) {
    if (file.name.ends_with(".lua")) unmodelled.insert("the change to " + file.name);
  }
  for (const GroupChange& partition : diff.partitions) {
    partitions.insert(partition.name);
    if (!partition.values.empty()) partitions_with_new_rules.insert(partition.name);
    for (const ValueChange& change : partition.values) {
      if (partition.change == Change::changed &&
          begins_with_any(change,
                          {"Allow", "Deny", "AllocNodes", "QOS", "RootOnly", "DisableRoot"})) {
        unmodelled.insert(fmt::format("the change to a partition's {}", printable(change.key)));
      }
    }
  }
  NodeSetUnion touched;
  touched.add(diff.nodes_added);
  touched.add(diff.nodes_removed);
  for (const auto& [some, change] : diff.nodes) {
    if (!begins_with_any(change, {"Node", "BcastAddr", "Port", "Reason"})) touched.add(some);
  }
  for (const TopologyDiff& topology : diff.topologies) {
    if (!topology.is_read) continue;
    has_new_layout |= shifts_other_nodes(topology);
    touched.add(topology.nodes_added | topology.nodes_removed | topology.nodes_moved);
  }
  nodes = touched.result();
}

}  // namespace slurmtopo::plan
