#include "tools/gen/topologies.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/name_map.hpp"
#include "parsers/hostlist/fold.hpp"
#include "tools/gen/branches.hpp"
#include "tools/gen/matcher.hpp"
#include "tools/gen/roster.hpp"
#include "tools/gen/switch_names.hpp"

namespace slurmtopo::gen {
namespace {

/// For each switch, the indexes of its children.
std::vector<NodeSet> children_by_index(const DraftTopology& topology) {
  NameMap<NodeId> index_of;
  index_of.reserve(topology.units.size());
  for (NodeId index = 0; const DraftUnit& unit : topology.units)
    index_of.try_emplace(unit.name, index++);
  std::vector<NodeSet> children;
  children.reserve(topology.units.size());
  for (const DraftUnit& unit : topology.units) {
    std::vector<NodeId> known;
    for (const std::string& name : unit.children) {
      if (const auto child = index_of.find(name); child != index_of.end())
        known.push_back(child->second);
    }
    children.emplace_back(std::move(known));
  }
  return children;
}

/// Merges the branches into the deployed switches. Indexes are those of the topology's units.
class TreeMerge {
 public:
  TreeMerge(DraftTopology& topology, std::span<const Branch> branches, Roster& roster,
            const Context& context)
      : topology_(&topology),
        branches_(branches),
        roster_(&roster),
        context_(&context),
        namer_(branches, topology),
        old_children_(children_by_index(topology)),
        children_(old_children_.size()) {}

  void run() {
    const DraftTopology deployed = *topology_;
    topology_->units.reserve(branches_.size());
    children_.reserve(branches_.size());
    std::vector<std::string> own_ids;
    Matcher leaves(leaf_identities(deployed, own_ids));
    Matcher uppers(upper_identities(deployed));
    for (std::size_t begin = 0; begin < branches_.size(); begin = unit_of_.size()) {
      const auto level =
          std::ranges::equal_range(branches_, branches_[begin].height, {}, &Branch::height);
      match_level({level.begin(), level.end()}, begin == 0 ? leaves : uppers);
    }
    keep_what_has_not_moved(deployed);
    remove_childless(deployed);
  }

 private:
  /// A parentless switch with one node is that node's own, whoever wrote it.
  std::vector<Identity> leaf_identities(const DraftTopology& deployed,
                                        std::vector<std::string>& own_ids) const {
    const NodeSet with_parent = union_of(old_children_);
    own_ids.reserve(deployed.units.size());
    std::vector<Identity> identities;
    for (NodeId index = 0; const DraftUnit& unit : deployed.units) {
      Identity& identity = identities.emplace_back();
      const bool is_alone = !with_parent.contains(index++) && unit.nodes.size() == 1;
      if (!unit.children.empty()) continue;
      identity.id = unit.source_id;
      if (is_alone && unit.source_id.empty()) {
        identity.id = own_ids.emplace_back(
            fmt::format("{}{}", alone_prefix, context_->cluster->names[unit.nodes.front()]));
      }
      if (!unit.source_id.starts_with(alone_prefix))
        identity.members = unit.nodes | roster_->placed_by_themselves(unit);
    }
    return identities;
  }

  [[nodiscard]] std::vector<Identity> upper_identities(const DraftTopology& deployed) const {
    std::vector<Identity> identities;
    identities.reserve(deployed.units.size());
    for (std::size_t index = 0; const DraftUnit& unit : deployed.units) {
      identities.push_back(
          {unit.children.empty() ? std::string_view{} : unit.source_id, old_children_[index++]});
    }
    return identities;
  }

  void match_level(std::span<const Branch> level, Matcher& matcher) {
    std::vector<Identity> groups;
    groups.reserve(level.size());
    for (const Branch& branch : level) {
      std::vector<NodeId> children;
      children.reserve(branch.children.size());
      for (const std::size_t child : branch.children) children.push_back(unit_of_[child]);
      const bool has_nodes_to_share = branch.height == 0 && !branch.id.starts_with(alone_prefix);
      groups.push_back(
          {branch.id, has_nodes_to_share ? branch.nodes : NodeSet(std::move(children))});
    }
    const auto matches = matcher.match(groups);
    for (std::size_t at = 0; at < level.size(); ++at) {
      const std::size_t index = matches[at].value_or(topology_->units.size());
      if (!matches[at]) {
        topology_->units.push_back({.name = namer_.name_of(level[at])});
        children_.emplace_back();
      }
      unit_of_.push_back(static_cast<NodeId>(index));
      DraftUnit& unit = topology_->units[index];
      if (unit.is_hand_kept) continue;
      unit.source_id = level[at].id;
      if (level[at].height > 0) children_[index] = groups[at].members;
    }
  }

  /// A node or a switch may have several parents, one on each rail. It leaves them all only when
  /// the inventory gives it one that it did not have.
  void keep_what_has_not_moved(const DraftTopology& deployed) {
    std::vector<NodeSet> nodes(topology_->units.size());
    NodeSetUnion moved_nodes;
    NodeSetUnion listed_nodes;
    NodeSetUnion moved_switches;
    for (std::size_t at = 0; at < branches_.size(); ++at) {
      const NodeId index = unit_of_[at];
      const bool is_deployed = index < deployed.units.size();
      if (topology_->units[index].is_hand_kept) continue;
      nodes[index] = roster_->writable(branches_[at].nodes);
      listed_nodes.add(branches_[at].nodes);
      moved_nodes.add(is_deployed ? nodes[index] - deployed.units[index].nodes : nodes[index]);
      moved_switches.add(is_deployed ? children_[index] - old_children_[index] : children_[index]);
    }
    const NodeSet unmoved_nodes = listed_nodes.result() - moved_nodes.result();
    const NodeSet moved = moved_switches.result();
    for (std::size_t index = 0; index < topology_->units.size(); ++index) {
      DraftUnit& unit = topology_->units[index];
      if (index < deployed.units.size()) {
        children_[index] = children_[index] | (unit.is_hand_kept ? old_children_[index]
                                                                 : old_children_[index] - moved);
      }
      if (!unit.is_hand_kept)
        unit.set_nodes(nodes[index] | roster_->staying_in(unit) | (unit.nodes & unmoved_nodes));
    }
  }

  /// Works upwards, since a switch that loses its last child goes too.
  [[nodiscard]] NodeSet childless_switches(const DraftTopology& deployed) const {
    const std::vector<DraftUnit>& units = topology_->units;
    std::vector<std::vector<NodeId>> parents(units.size());
    std::vector<std::uint32_t> left(units.size());
    std::vector<NodeId> gone;
    for (NodeId index = 0; index < units.size(); ++index) {
      for (const NodeId child : children_[index]) parents[child].push_back(index);
      left[index] = children_[index].size();
      // One that was written with neither waits for nodes that place themselves.
      const bool is_waiting = index < deployed.units.size() &&
                              deployed.units[index].nodes.empty() &&
                              deployed.units[index].children.empty() && !context_->options.prune;
      if (left[index] == 0 && units[index].nodes.empty() && !is_waiting &&
          !units[index].is_hand_kept && roster_->placed_by_themselves(units[index]).empty()) {
        gone.push_back(index);
      }
    }
    for (std::size_t next = 0; next < gone.size(); ++next) {
      for (const NodeId parent : parents[gone[next]]) {
        if (--left[parent] == 0 && !units[parent].is_hand_kept) gone.push_back(parent);
      }
    }
    return NodeSet(std::move(gone));
  }

  void remove_childless(const DraftTopology& deployed) {
    const NodeSet gone = childless_switches(deployed);
    std::vector<DraftUnit>& units = topology_->units;
    for (std::size_t index = 0; index < units.size(); ++index) {
      const NodeSet children = children_[index] - gone;
      if (units[index].is_hand_kept ||
          (index < old_children_.size() && children == old_children_[index]))
        continue;
      units[index].children_text.clear();
      units[index].children.clear();
      for (const NodeId child : children) units[index].children.push_back(units[child].name);
    }
    NodeId index = 0;
    remove_units(*topology_, [&](const DraftUnit& /*unit*/) { return gone.contains(index++); });
  }

  DraftTopology* topology_;
  std::span<const Branch> branches_;
  Roster* roster_;
  const Context* context_;
  SwitchNamer namer_;
  std::vector<NodeSet> old_children_;
  std::vector<NodeSet> children_;
  /// For each branch that has been matched.
  std::vector<NodeId> unit_of_;
};

void report_on_tree(const DraftTopology& topology, const Roster& roster, const Context& context) {
  const Cluster& cluster = *context.cluster;
  const NodeSet with_parent = union_of(children_by_index(topology));
  std::vector<std::string_view> roots;
  NodeSetUnion covered;
  for (NodeId index = 0; const DraftUnit& unit : topology.units) {
    covered.add(unit.nodes | roster.placed_by_themselves(unit));
    if (!with_parent.contains(index++) && !unit.source_id.starts_with(alone_prefix))
      roots.push_back(unit.name);
  }
  if (roots.size() > 1) {
    context.notices->note(
        fmt::format("no job can span the {}: {}", counted(roots.size(), "separate fabric"),
                    fold_briefly(roots, cluster.release)),
        "if a network joins them, --root NAME puts one switch above them");
  }
  const NodeSet left_out = cluster.all_nodes() - covered.result();
  if (left_out.empty() || !topology.is_default) return;
  context.remind(
      fmt::format("the tree lacks {} of slurm.conf: {}", counted(left_out.size(), "node"),
                  fold_briefly(left_out, cluster)),
      "most releases run no job on them; --alone-unlisted gives each a switch of its own");
}

}  // namespace

void update_tree(DraftTopology& topology, const Members& members, const Context& context) {
  const std::vector<Branch> branches = grow_branches(members, topology, context);
  NodeSetUnion waiting;
  if (members.all.empty()) waiting.add(nodes_in(topology));
  for (const auto& [node, host] : members.all) {
    if (host.has_borrowed_domain) waiting.add(node);
  }
  Roster roster(topology, union_of(branches, &Branch::nodes), waiting.result(), members, context);
  TreeMerge(topology, branches, roster, context).run();
  roster.report();
  report_on_tree(topology, roster, context);
}

}  // namespace slurmtopo::gen
