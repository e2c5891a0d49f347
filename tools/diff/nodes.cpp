#include <algorithm>
#include <map>

#include "model/schema/key_table.hpp"
#include "parsers/conf/own_values.hpp"
#include "tools/diff/parts.hpp"
#include "tools/diff/value_changes.hpp"

namespace slurmtopo::plan {
namespace {

bool are_written_alike(const Entry& left, const Entry& right, std::size_t first_field) {
  const auto same = [](const Field& a, const Field& b) {
    return a.key == b.key && a.value == b.value;
  };
  return std::ranges::equal(left.record->fields.subspan(first_field),
                            right.record->fields.subspan(first_field), same) &&
         std::ranges::equal(left.inherited, right.inherited,
                            [same](const Field* a, const Field* b) { return same(*a, *b); });
}

class NodeComparison {
 public:
  NodeComparison(const Cluster& before, const Cluster& after) : before_(&before), after_(&after) {
    for (const Key key : own_keys)
      own_values_.emplace_back(OwnValues(before, key), OwnValues(after, key));
  }

  void take(NodeId old, NodeId node) {
    const NodeLine& was = before_->line_of(old);
    const NodeLine& line = after_->line_of(node);
    if (&was != lines_.first || &line != lines_.second) {
      lines_ = {&was, &line};
      lines_are_alike_ = are_written_alike(was.entry, line.entry, 0);
    }
    if (lines_are_alike_) return;
    by_kinds_[{was.kind, line.kind}].add(old);
    for (std::size_t key = 0; key < own_keys.size(); ++key) {
      const std::string_view value_before = own_values_[key].first.of(old);
      const std::string_view value = own_values_[key].second.of(node);
      if (value_before == value) continue;
      changes_[{std::string(name_of(own_keys.at(key))), if_any(value_before), if_any(value)}].add(
          old);
    }
  }

  std::vector<NodeChange> result() {
    for (const auto& [kinds, nodes] : by_kinds_) {
      const NodeKind& was = before_->node_kinds[kinds.first];
      const NodeKind& kind = after_->node_kinds[kinds.second];
      if (are_written_alike(was.entry, kind.entry, 1)) continue;
      for (ValueChange& change :
           value_changes(Values(*before_, was), Values(*after_, kind), own_keys)) {
        changes_[std::move(change)].add(nodes.result());
      }
    }
    std::vector<NodeChange> changes;
    changes.reserve(changes_.size());
    for (const auto& [value, nodes] : changes_) changes.push_back({nodes.result(), value});
    std::ranges::sort(changes, {}, [](const NodeChange& change) {
      return std::pair(std::string_view(change.value.key), change.nodes.front());
    });
    return changes;
  }

 private:
  static std::optional<std::string> if_any(std::string_view value) {
    return value.empty() ? std::nullopt : std::optional<std::string>(value);
  }

  const Cluster* before_;
  const Cluster* after_;
  std::vector<std::pair<OwnValues, OwnValues>> own_values_;
  std::pair<const NodeLine*, const NodeLine*> lines_;
  bool lines_are_alike_ = false;
  std::map<std::pair<std::uint32_t, std::uint32_t>, NodeSetUnion> by_kinds_;
  std::map<ValueChange, NodeSetUnion> changes_;
};

}  // namespace

void compare_nodes(const ComparedCluster& before, const ComparedCluster& after, Diff& diff) {
  const NodeSet defined_before = before.cluster().all_nodes();
  const NodeSet defined_after = after.shared(after.cluster().all_nodes());
  diff.nodes_added = defined_after - defined_before;
  diff.nodes_removed = defined_before - defined_after;
  NodeComparison comparison(before.cluster(), after.cluster());
  for (const NodeId node : after.cluster().all_nodes()) {
    // The shared indexes begin with those of the side before.
    const NodeId old = after.shared(node);
    if (before.cluster().is_defined(old)) comparison.take(old, node);
  }
  diff.nodes = comparison.result();
}

}  // namespace slurmtopo::plan
