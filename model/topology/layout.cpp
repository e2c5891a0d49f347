#include "model/topology/layout.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <set>
#include <span>

#include "model/releases/topology.hpp"

namespace slurmtopo {
namespace {

struct LayoutCache {
  explicit LayoutCache(const Cluster& /*cluster*/) {}
  mutable std::unordered_map<const Topology*, BlockLayout> blocks;
  mutable std::unordered_map<const Topology*, TreeLayout> trees;
};

/// The nodes whose `Topology=` names one block, or one path of switches, or none.
struct Joiners {
  std::vector<std::string_view> path;
  const NodeSet* nodes = nullptr;
};

std::vector<Joiners> joiners_of(const Cluster& cluster, const Topology& topology) {
  std::vector<Joiners> joiners;
  for (const NodeKind& kind : cluster.node_kinds) {
    const std::string_view value = kind.entry.value("Topology");
    if (value.empty() || !cluster.release.has(behaviour::named_topologies)) continue;
    if (cluster.release.has(behaviour::node_leaves_unnamed_topologies)) {
      joiners.push_back({.nodes = &kind.nodes});
    }
    for (const std::string_view item : split(value)) {
      const std::vector<std::string_view> words = split(item, ":");
      if (words.empty() || words.front() != topology.name.value) continue;
      joiners.push_back({{words.begin() + 1, words.end()}, &kind.nodes});
    }
  }
  return joiners;
}

struct Membership {
  /// Of each block or switch, once the nodes with a `Topology=` have placed themselves.
  std::vector<NodeSet> members;
  NodeSet placed_twice;
};

/// A node joins the last unit of its path that the file has.
template <class Unit>
Membership membership_of(const Cluster& cluster, const std::vector<Joiners>& all_joiners,
                         const std::vector<Unit>& units) {
  std::unordered_map<std::string_view, NodeSetUnion> joining;
  if (!all_joiners.empty()) {
    for (const Unit& unit : units) joining.try_emplace(unit.name.value);
  }
  NodeSetUnion leaving;
  for (const auto& [path, nodes] : all_joiners) {
    const auto unit = std::find_if(path.rbegin(), path.rend(),
                                   [&](std::string_view name) { return joining.contains(name); });
    if (unit != path.rend()) joining[*unit].add(*nodes);
    leaving.add(*nodes);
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

NodeSet union_of(std::span<const NodeSet> sets) {
  NodeSetUnion all;
  for (const NodeSet& set : sets) all.add(set);
  return all.result();
}

/// `BlockLevels=0,2-3` gives the powers of two.
std::vector<std::uint32_t> levels_of_powers(std::string_view list) {
  constexpr std::uint64_t highest_power = 15;
  std::set<std::uint32_t> levels{1};
  for (const std::string_view range : split(list, ",[]")) {
    const auto first = parse_decimal(range.substr(0, range.find('-')));
    const auto last = parse_decimal(range.substr(range.find('-') + 1));
    if (!first || !last) continue;
    for (auto power = *first; power <= std::min(*last, highest_power); ++power) {
      levels.insert(1U << power);
    }
  }
  return {levels.begin(), levels.end()};
}

BlockLayout lay_out_blocks(const Cluster& cluster, const Topology& topology) {
  const BlockTopology& written = *topology.blocks();
  auto [members, placed_twice] =
      membership_of(cluster, joiners_of(cluster, topology), written.blocks);
  BlockLayout layout{.members = std::move(members), .placed_twice = std::move(placed_twice)};
  layout.covered = union_of(layout.members);
  if (written.sizes.empty()) {
    for (const Block& block : written.blocks) {
      if (layout.base_size == 0) layout.base_size = listed_nodes(cluster, block.nodes).size();
    }
    layout.levels = levels_of_powers(written.levels.span.known() ? written.levels.value : "0-4");
    return layout;
  }
  constexpr std::int64_t largest = std::numeric_limits<std::int32_t>::max();
  const auto first = std::ranges::find_if(written.sizes, [](auto size) { return size.value > 0; });
  const std::int64_t base = first == written.sizes.end() ? 0 : std::min(first->value, largest);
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
    below.add(branch.own);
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

void add_switches_of_paths(TreeLayout& layout, const std::vector<Joiners>& joiners) {
  std::unordered_map<std::string_view, std::size_t> place_of;
  std::vector<NodeSetUnion> below;
  for (const auto& [path, nodes] : joiners) {
    if (path.empty() || !layout.index_of.contains(path.front())) continue;
    for (std::size_t step = 0; step < path.size(); ++step) {
      const auto level = static_cast<std::uint32_t>(path.size() - step - 1);
      if (const auto known = layout.index_of.find(path[step]); known != layout.index_of.end()) {
        std::uint32_t& known_level = layout.switches[known->second].level;
        known_level = std::max(known_level, level);
        continue;
      }
      const auto [place, is_new] = place_of.try_emplace(path[step], layout.added.size());
      if (is_new) layout.added.push_back({.name = path[step], .parent = path[step - 1]});
      below.resize(layout.added.size());
      below[place->second].add(*nodes);
      layout.added[place->second].level = std::max(layout.added[place->second].level, level);
    }
  }
  for (std::size_t place = 0; place < below.size(); ++place) {
    layout.added[place].nodes = below[place].result();
  }
}

TreeLayout lay_out_tree(const Cluster& cluster, const Topology& topology) {
  const auto& switches = topology.tree()->switches;
  const std::vector<Joiners> joiners = joiners_of(cluster, topology);
  std::vector<NodeSet> members = membership_of(cluster, joiners, switches).members;
  TreeLayout layout{.covered = union_of(members)};
  layout.switches.resize(switches.size());
  for (std::uint32_t index = 0; index < switches.size(); ++index) {
    layout.index_of.try_emplace(switches[index].name.value, index);
    layout.switches[index].own = std::move(members[index]);
  }
  for (std::uint32_t index = 0; index < switches.size(); ++index) {
    for (const std::string_view name : switches[index].children) {
      const auto child = layout.index_of.find(name);
      if (child == layout.index_of.end()) continue;
      layout.switches[index].children.push_back(child->second);
      layout.switches[child->second].parents.push_back(index);
    }
  }
  add_switches_of_paths(layout, joiners);
  gather_nodes_upwards(layout);
  return layout;
}

}  // namespace

NodeSet listed_nodes(const Cluster& cluster, const NodeList& list) {
  return cluster.knows_all_nodes ? list.defined : list.written();
}

std::vector<Aggregate> aggregates_of(const BlockLayout& layout) {
  const auto blocks = static_cast<std::uint32_t>(layout.members.size());
  std::vector<Aggregate> aggregates;
  for (std::uint32_t first = 0; first < blocks; ++first) {
    for (std::size_t step = 1; step < layout.levels.size(); ++step) {
      // Slurm lists no aggregate that would only repeat one of the level below.
      const std::uint32_t level = layout.levels[step];
      if (first % level != 0 || blocks - first <= layout.levels[step - 1]) break;
      const auto index = static_cast<std::uint32_t>(blocks + aggregates.size());
      aggregates.push_back({first, std::min(level, blocks - first), level, index});
    }
  }
  std::ranges::stable_sort(aggregates, {}, &Aggregate::level);
  return aggregates;
}

NodeSet nodes_of(const Aggregate& aggregate, const BlockLayout& layout) {
  return union_of(std::span(layout.members).subspan(aggregate.first, aggregate.count));
}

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
    const std::string_view path = colon == std::string_view::npos ? "" : item.substr(colon + 1);
    placements.push_back({item.substr(0, colon), path.substr(path.rfind(':') + 1)});
  }
  return placements;
}

}  // namespace slurmtopo
