#include "model/layout.hpp"

#include <algorithm>
#include <bit>

#include "model/releases/topology.hpp"

namespace slurmtopo {
namespace {

struct LayoutCache {
  explicit LayoutCache(const Cluster& /*cluster*/) {}
  mutable std::unordered_map<const Topology*, BlockLayout> blocks;
  mutable std::unordered_map<const Topology*, TreeLayout> trees;
};

NodeSet listed_nodes(const Cluster& cluster, const NodeList& list) {
  return cluster.knows_all_nodes ? list.defined : list.written();
}

struct Membership {
  /// Of each block or switch, once the nodes with a `Topology=` have placed themselves.
  std::vector<NodeSet> members;
  NodeSet placed_twice;
};

template <class Unit>
Membership membership_of(const Cluster& cluster, const Topology& topology,
                         const std::vector<Unit>& units) {
  std::unordered_map<std::string_view, NodeSetUnion> joining;
  NodeSetUnion leaving;
  for (const NodeKind& kind : cluster.node_kinds) {
    for (const auto [name, unit] : self_placements(kind.entry.value("Topology"))) {
      if (name != topology.name.value || !cluster.release.has(behaviour::named_topologies))
        continue;
      joining[unit].add(kind.nodes);
      leaving.add(kind.nodes);
    }
  }
  const NodeSet self_placed = leaving.result();
  std::vector<NodeSet> members;
  members.reserve(units.size());
  NodeSetUnion placed_twice;
  for (const Unit& unit : units) {
    NodeSet& nodes = members.emplace_back(listed_nodes(cluster, unit.nodes));
    if (self_placed.empty()) continue;
    const NodeSet joiners = joining[unit.name.value].result();
    placed_twice.add(nodes & joiners);
    nodes = (nodes - self_placed) | joiners;
  }
  return {std::move(members), placed_twice.result()};
}

NodeSet union_of(const std::vector<NodeSet>& sets) {
  NodeSetUnion all;
  for (const NodeSet& set : sets) all.add(set);
  return all.result();
}

BlockLayout lay_out_blocks(const Cluster& cluster, const Topology& topology) {
  const BlockTopology& written = *topology.blocks();
  auto [members, placed_twice] = membership_of(cluster, topology, written.blocks);
  BlockLayout layout{.members = std::move(members), .placed_twice = std::move(placed_twice)};
  layout.covered = union_of(layout.members);
  if (written.sizes.empty()) {
    for (const Block& block : written.blocks) {
      if (layout.base_size == 0) layout.base_size = listed_nodes(cluster, block.nodes).size();
    }
    layout.levels = {1, 2, 4, 8, 16};
    return layout;
  }
  constexpr std::int64_t largest = std::numeric_limits<std::int32_t>::max();
  const std::int64_t base = std::clamp<std::int64_t>(written.sizes.front().value, 0, largest);
  layout.base_size = static_cast<std::uint32_t>(base);
  layout.levels = {1};
  for (const auto& [size, span] : written.sizes) {
    if (base == 0 || size <= 0 || size > largest || size % base != 0) continue;
    const auto level = static_cast<std::uint32_t>(size / base);
    if (std::has_single_bit(level)) layout.levels.push_back(level);
  }
  std::ranges::sort(layout.levels);
  layout.levels.erase(std::ranges::unique(layout.levels).begin(), layout.levels.end());
  return layout;
}

/// Works up from the leaves without recursion, so that depth and cycles do no harm.
void gather_nodes_upwards(TreeLayout& layout) {
  std::vector<std::size_t> waiting_for;
  std::vector<std::uint32_t> ready;
  for (std::uint32_t index = 0; index < layout.switches.size(); ++index) {
    waiting_for.push_back(layout.switches[index].children.size());
    if (waiting_for.back() == 0) ready.push_back(index);
  }
  while (!ready.empty()) {
    TreeLayout::Branch& branch = layout.switches[ready.back()];
    ready.pop_back();
    NodeSetUnion below;
    below.add(branch.nodes);
    for (const std::uint32_t child : branch.children) {
      below.add(layout.switches[child].nodes);
      branch.level = std::max(branch.level, layout.switches[child].level + 1);
    }
    branch.nodes = below.result();
    for (const std::uint32_t parent : branch.parents) {
      if (--waiting_for[parent] == 0) ready.push_back(parent);
    }
  }
  for (std::uint32_t index = 0; index < layout.switches.size(); ++index) {
    if (waiting_for[index] > 0) layout.unresolved.push_back(index);
    if (layout.switches[index].parents.empty()) layout.roots.push_back(index);
  }
}

TreeLayout lay_out_tree(const Cluster& cluster, const Topology& topology) {
  const auto& switches = topology.tree()->switches;
  std::vector<NodeSet> members = membership_of(cluster, topology, switches).members;
  TreeLayout layout{.covered = union_of(members)};
  layout.switches.resize(switches.size());
  for (std::uint32_t index = 0; index < switches.size(); ++index) {
    layout.index_of.try_emplace(switches[index].name.value, index);
    layout.switches[index].nodes = std::move(members[index]);
  }
  for (std::uint32_t index = 0; index < switches.size(); ++index) {
    for (const std::string_view name : switches[index].children) {
      const auto child = layout.index_of.find(name);
      if (child == layout.index_of.end()) continue;
      layout.switches[index].children.push_back(child->second);
      layout.switches[child->second].parents.push_back(index);
    }
  }
  gather_nodes_upwards(layout);
  return layout;
}

}  // namespace

const BlockLayout& block_layout(const Cluster& cluster, const Topology& topology) {
  const auto [layout, is_new] = cluster.derived<LayoutCache>().blocks.try_emplace(&topology);
  if (is_new) layout->second = lay_out_blocks(cluster, topology);
  return layout->second;
}

const TreeLayout& tree_layout(const Cluster& cluster, const Topology& topology) {
  const auto [layout, is_new] = cluster.derived<LayoutCache>().trees.try_emplace(&topology);
  if (is_new) layout->second = lay_out_tree(cluster, topology);
  return layout->second;
}

std::vector<SelfPlacement> self_placements(std::string_view value) {
  std::vector<SelfPlacement> placements;
  for (const std::string_view item : split(value)) {
    const std::size_t colon = item.find(':');
    placements.push_back({.topology = item.substr(0, colon),
                          .unit = colon == std::string_view::npos
                                      ? std::string_view{}
                                      : item.substr(item.rfind(':') + 1)});
  }
  return placements;
}

}  // namespace slurmtopo
