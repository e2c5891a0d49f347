#include "tools/gen/branches.hpp"

#include <fmt/format.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <map>

#include "model/base/error.hpp"
#include "tools/gen/name_patterns.hpp"
#include "tools/gen/roster.hpp"

namespace slurmtopo::gen {
namespace {

/// Branches while they grow. The first stands above all roots, and each comes after its parent.
class Thicket {
 public:
  static constexpr std::size_t top = 0;

  explicit Thicket(std::size_t nodes) { branches_.reserve(2 * nodes); }

  std::size_t child(std::size_t parent, std::string_view label) {
    const auto [found, is_new] = index_of_.try_emplace({parent, label}, branches_.size());
    if (is_new) add(parent, label);
    return found->second;
  }
  void add_node(std::size_t branch, NodeId node) { nodes_.emplace_back(branch, node); }

  /// A switch cannot have both nodes and switches, so such nodes get a leaf of their own. One that
  /// is deployed on another leaf has only lost that part of its path, and is left to stay there.
  void settle_nodes(const DraftTopology& deployed) {
    const NodeSet all_deployed = nodes_in(deployed);
    std::map<std::string_view, const NodeSet*> deployed_in;
    for (const DraftUnit& unit : deployed.units) deployed_in[unit.source_id] = &unit.nodes;
    std::ranges::sort(nodes_);
    for (auto next = nodes_.begin(); next != nodes_.end();) {
      const std::size_t index = next->first;
      NodeSet nodes;
      for (; next != nodes_.end() && next->first == index; ++next) nodes.add(next->second);
      if (branches_[index].children.empty()) {
        branches_[index].nodes = std::move(nodes);
        continue;
      }
      const std::string label = branches_[index].label + "-nodes";
      const auto own = deployed_in.find(id_below(index, label));
      nodes =
          (nodes - all_deployed) | (own == deployed_in.end() ? NodeSet{} : nodes & *own->second);
      if (!nodes.empty()) add(index, label).nodes = std::move(nodes);
    }
  }

  std::vector<Branch> take(std::string_view root) {
    for (std::size_t index = branches_.size(); index-- > 0;) {
      for (const std::size_t child : branches_[index].children) {
        branches_[index].height = std::max(branches_[index].height, branches_[child].height + 1);
      }
    }
    branches_[top].id = "/";
    branches_[top].label = root;
    return std::move(branches_);
  }

 private:
  [[nodiscard]] std::string id_below(std::size_t parent, std::string_view label) const {
    return parent == top ? std::string(label) : fmt::format("{}/{}", branches_[parent].id, label);
  }
  Branch& add(std::size_t parent, std::string_view label) {
    branches_[parent].children.push_back(branches_.size());
    return branches_.emplace_back(Branch{.id = id_below(parent, label),
                                         .label = std::string(label),
                                         .above = branches_[parent].label});
  }

  std::vector<Branch> branches_ = std::vector<Branch>(1);
  /// A parent, and a label below it.
  using Place = std::pair<std::size_t, std::string_view>;
  tsl::robin_map<Place, std::size_t, boost::hash<Place>> index_of_;
  std::vector<std::pair<std::size_t, NodeId>> nodes_;
};

NodeSet nodes_to_stand_alone(const Members& members, const DraftTopology& deployed,
                             const Context& context) {
  const Cluster& cluster = *context.cluster;
  const Options& options = context.options;
  if (options.alone.empty() && !options.alone_unlisted) return {};
  NodeSetUnion listed;
  for (const auto& [node, host] : members.all) {
    if (!host.switches.empty() || !host.domain.empty()) listed.add(node);
  }
  const NamePatterns patterns(options.alone, "--alone", cluster);
  NodeSet alone;
  for (const NodeId node : listed.result() | cluster.all_nodes() | nodes_in(deployed)) {
    if (patterns.matches(cluster.names[node])) alone.add(node);
  }
  if (alone.empty() && !options.alone.empty()) {
    context.remind("--alone matches no node of the inventory or of slurm.conf");
  }
  if (!options.alone_unlisted) return alone;
  for (const DraftUnit& unit : deployed.units) {
    if (!unit.source_id.starts_with(alone_prefix)) listed.add(unit.nodes);
  }
  return alone | (cluster.all_nodes() - listed.result());
}

/// Depth first, with siblings in natural order, which is far cheaper than sorting whole paths.
std::vector<std::size_t> in_order_of_paths(const std::vector<Branch>& branches,
                                           std::vector<std::size_t> roots) {
  const auto comes_later = [&branches](std::size_t left, std::size_t right) {
    return natural_less(branches[right].id, branches[left].id);
  };
  std::vector<std::size_t> order;
  std::vector<std::size_t> stack = std::move(roots);
  std::ranges::sort(stack, comes_later);
  while (!stack.empty()) {
    const std::vector<std::size_t>& children = branches[order.emplace_back(stack.back())].children;
    stack.pop_back();
    const auto added = stack.insert(stack.end(), children.begin(), children.end());
    std::sort(added, stack.end(), comes_later);
  }
  return order;
}

/// Leaves out the first branch unless it has a name. The last `alone` have no parent.
std::vector<Branch> in_writing_order(std::vector<Branch> branches, std::size_t alone) {
  std::vector<std::size_t> roots = branches.front().children;
  const bool has_root = !branches.front().label.empty() && !roots.empty();
  for (; alone > 0; --alone) roots.push_back(branches.size() - alone);
  std::vector<std::size_t> order = in_order_of_paths(branches, std::move(roots));
  if (has_root) order.push_back(Thicket::top);
  std::vector<std::size_t> heights(branches.size());
  std::ranges::transform(branches, heights.begin(), &Branch::height);
  std::ranges::stable_sort(order, {}, [&heights](std::size_t index) { return heights[index]; });
  std::vector<std::size_t> place_of(branches.size());
  std::vector<Branch> sorted;
  sorted.reserve(order.size());
  for (const std::size_t index : order) {
    place_of[index] = sorted.size();
    for (std::size_t& child : sorted.emplace_back(std::move(branches[index])).children)
      child = place_of[child];
  }
  return sorted;
}

/// In a dump no two switches have one label, while what is above a switch changes with each outage.
void identify_by_labels(std::vector<Branch>& branches, const Members& members) {
  const auto has_path_of_dump = [](const Member& member) {
    return member.host.switches.empty() || member.host.switches.back() == member.host.pod;
  };
  if (!members.is_fabric_dump || !std::ranges::all_of(members.all, has_path_of_dump)) return;
  for (Branch& branch : branches) {
    if (!branch.above.empty()) branch.id = branch.label;
  }
}

}  // namespace

std::vector<Branch> grow_branches(const Members& members, const DraftTopology& deployed,
                                  const Context& context) {
  const NodeSet alone = nodes_to_stand_alone(members, deployed, context);
  const bool has_switches = members.have_switches();
  const NodeSet deployed_nodes = nodes_in(deployed);
  Thicket thicket(members.all.size());
  NodeSetUnion unplaced;
  for (const auto& [node, host] : members.all) {
    const bool waits = !has_switches && host.has_borrowed_domain && deployed_nodes.contains(node);
    if (waits || alone.contains(node)) continue;
    std::size_t branch = Thicket::top;
    for (const std::string_view label : host.switches) branch = thicket.child(branch, label);
    // Where the inventory knows no switches, its domains are the leaves.
    if (!has_switches && !host.domain.empty()) branch = thicket.child(branch, host.domain);
    if (branch == Thicket::top) {
      unplaced.add(node);
    } else {
      thicket.add_node(branch, node);
    }
  }
  if (!members.all.empty() && unplaced.result().size() == members.all.size()) {
    throw Error(
        "no machine in the inventory has a switch",
        "list machines that are running, or say which fields hold the switches with --switch-by");
  }
  warn_of_skipped(members, unplaced.result(), "switch", context);
  thicket.settle_nodes(deployed);
  std::vector<Branch> branches = thicket.take(context.options.root);
  for (const NodeId node : alone) {
    const std::string_view name = context.cluster->names[node];
    branches.push_back({.id = fmt::format("{}{}", alone_prefix, name),
                        .label = fmt::format("alone-{}", name),
                        .nodes = NodeSet(NodeSet::Run{node, node + 1})});
  }
  branches = in_writing_order(std::move(branches), alone.size());
  identify_by_labels(branches, members);
  return branches;
}

}  // namespace slurmtopo::gen
