#include "tools/apply/drift.hpp"

#include <map>

#include "tools/apply/live_differences.hpp"
#include "tools/diff/value_changes.hpp"

namespace slurmtopo::apply {
namespace {

plan::Change change_in(const LiveDifference& difference) {
  if (difference.adds()) return plan::Change::added;
  return difference.removes() ? plan::Change::removed : plan::Change::changed;
}

}  // namespace

plan::Diff find_drift(const Cluster& deployed, const Cluster& wanted, const LiveState& live) {
  using Subject = LiveDifference::Subject;
  plan::Diff diff = plan::compare_with_controller(live, wanted);
  std::map<plan::ValueChange, NodeSetUnion> node_changes;
  NodeSetUnion added;
  NodeSetUnion removed;
  for (const LiveDifference& each : live_differences(deployed, wanted, live)) {
    const auto value = [&](Section section) {
      return plan::change_of_texts(section, each.key, each.live, each.written, wanted.release);
    };
    if (each.subject == Subject::setting) {
      diff.settings.push_back(value(Section::global));
    } else if (each.subject == Subject::node) {
      // A node may place itself.
      if (each.key == "Topology" && !each.live.empty()) continue;
      const NodeId node = diff.names.intern(each.name);
      NodeSetUnion& comes_or_goes = each.adds() ? added : removed;
      (each.key.empty() ? comes_or_goes : node_changes[value(Section::node)]).add(node);
    } else if (each.subject == Subject::partition) {
      if (diff.partitions.empty() || diff.partitions.back().name != each.name) {
        diff.partitions.push_back({.change = change_in(each), .name = each.name});
      }
      if (!each.key.empty()) diff.partitions.back().values.push_back(value(Section::partition));
    }
  }
  diff.nodes_added = added.result();
  diff.nodes_removed = removed.result();
  for (const auto& [value, nodes] : node_changes) diff.nodes.push_back({nodes.result(), value});
  return diff;
}

}  // namespace slurmtopo::apply
