#include "model/topology/resolved.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "model/releases/syntax.hpp"
#include "model/releases/topology.hpp"
#include "model/topology/block_sizes.hpp"
#include "model/topology/hostlist_functions.hpp"
#include "model/topology/self_placements.hpp"

namespace slurmtopo {
namespace {

/// The nodes whose `Topology=` names one block, or one path of switches, or nothing here.
struct Joiners {
  std::vector<std::string_view> path;
  const NodeSet* nodes = nullptr;
};

/// Sets `assigned` too. Only blocks and trees have joiners.
std::vector<Joiners> assign_nodes(const Cluster& cluster, ResolvedTopology& topology) {
  const Topology& written = *topology.written;
  std::vector<Joiners> joiners;
  NodeSetUnion assigned;
  NodeSetUnion elsewhere;
  for (const WrittenUnit& unit : written.units) assigned.add(listed_nodes(cluster, unit.nodes));
  for (const NodeKind& kind : cluster.node_kinds) {
    const std::string_view value = kind.entry.value("Topology");
    const std::size_t earlier = joiners.size();
    for (const SelfPlacement& placement : self_placements(value)) {
      if (placement.topology != written.name.value) continue;
      joiners.push_back({placement.path(written.kind), &kind.nodes});
    }
    if (joiners.size() > earlier) {
      assigned.add(kind.nodes);
    } else if (!value.empty() && cluster.release.has(behaviour::node_leaves_unnamed_topologies)) {
      joiners.push_back({.nodes = &kind.nodes});
      elsewhere.add(kind.nodes);
    }
  }
  topology.assigned = assigned.result() - elsewhere.result();
  if (!written.is_block() && !written.is_tree()) return {};
  return cluster.release.has(behaviour::named_topologies) ? joiners : std::vector<Joiners>();
}

/// A node joins the last unit of its path that the file has.
void resolve_members(const Cluster& cluster, const std::vector<Joiners>& all_joiners,
                     ResolvedTopology& topology) {
  std::unordered_map<std::string_view, NodeSetUnion> joining;
  NodeSetUnion leaving;
  for (const auto& [path, nodes] : all_joiners) {
    const auto upwards = path | std::views::reverse;
    const auto unit = std::ranges::find_if(
        upwards, [&](std::string_view name) { return topology.index_of.contains(name); });
    if (unit != upwards.end()) joining[*unit].add(*nodes);
    leaving.add(*nodes);
  }
  const NodeSet self_placed = leaving.result();
  NodeSetUnion placed_twice;
  std::vector<UnitNodes> racks;
  racks.reserve(topology.written->units.size());
  topology.units.reserve(topology.written->units.size());
  for (const WrittenUnit& unit : topology.written->units) {
    NodeSet nodes = listed_nodes(cluster, unit.nodes);
    if (!self_placed.empty()) {
      const NodeSet joiners = joining[unit.name.value].result();
      placed_twice.add(nodes & joiners);
      nodes = (nodes - self_placed) | joiners;
    }
    racks.push_back({static_cast<std::uint32_t>(racks.size()), nodes});
    topology.units.push_back({std::string(unit.name.value), nodes, nodes});
  }
  topology.placed_twice = placed_twice.result();
  topology.covered = union_of(racks, &UnitNodes::nodes);
  topology.racks = UnitIndex(racks);
}

/// False if a list of children is empty, or names a switch that is not there.
bool link_switches(ResolvedTopology& tree) {
  bool has_all_children = true;
  for (std::uint32_t index = 0; index < tree.units.size(); ++index) {
    const WrittenUnit& written = tree.written->units[index];
    for (const std::string_view name : written.children) {
      const auto child = tree.index_of.find(name);
      if (child == tree.index_of.end()) continue;
      tree.units[index].children.push_back(child->second);
      tree.units[child->second].parents.push_back(index);
    }
    has_all_children = has_all_children &&
                       written.children.size() == tree.units[index].children.size() &&
                       (!written.children_text.span.known() || !written.children.empty());
  }
  return has_all_children;
}

/// Follows `topology_p_add_rm_node` in plugins/topology/tree/topology_tree.c.
void add_switches_of_paths(ResolvedTopology& tree, const std::vector<Joiners>& joiners) {
  if (joiners.empty()) return;
  auto index_of = tree.index_of;
  const std::size_t in_file = tree.units.size();
  std::vector<NodeSetUnion> below;
  for (const auto& [path, nodes] : joiners) {
    if (path.empty() || !tree.index_of.contains(path.front())) continue;
    auto level = static_cast<std::uint32_t>(path.size());
    std::uint32_t parent = 0;
    for (const std::string_view name : path) {
      const auto [entry, is_new] =
          index_of.try_emplace(name, static_cast<std::uint32_t>(in_file + tree.added.size()));
      if (is_new) tree.added.push_back({.name = std::string(name), .parents = {parent}});
      below.resize(tree.added.size());
      const std::uint32_t index = parent = entry->second;
      ResolvedUnit& unit = index < in_file ? tree.units[index] : tree.added[index - in_file];
      unit.level = std::max(unit.level, --level);
      if (index >= in_file) below[index - in_file].add(*nodes);
    }
  }
  for (std::size_t at = 0; at < below.size(); ++at) tree.added[at].nodes = below[at].result();
}

/// Works up from the leaves without recursion, so that depth and cycles do no harm.
void gather_nodes_upwards(ResolvedTopology& tree) {
  std::vector<std::size_t> waiting_for;
  std::vector<std::uint32_t> ready;
  for (std::uint32_t index = 0; index < tree.units.size(); ++index) {
    waiting_for.push_back(tree.units[index].children.size());
    if (waiting_for.back() == 0) ready.push_back(index);
  }
  while (!ready.empty()) {
    ResolvedUnit& branch = tree.units[ready.back()];
    ready.pop_back();
    NodeSetUnion below;
    below.add(branch.own);
    for (const std::uint32_t child : branch.children) {
      below.add(tree.units[child].nodes);
      branch.level = std::max(branch.level, tree.units[child].level + 1);
    }
    branch.nodes = below.result();
    for (const std::uint32_t parent : branch.parents) {
      if (--waiting_for[parent] == 0) ready.push_back(parent);
    }
  }
  std::vector<UnitNodes> fabrics;
  for (std::uint32_t index = 0; index < tree.units.size(); ++index) {
    if (waiting_for[index] > 0) tree.unresolved.push_back(index);
    if (!tree.units[index].parents.empty()) continue;
    tree.roots.push_back(index);
    fabrics.push_back({index, tree.units[index].nodes});
  }
  tree.fabrics = UnitIndex(fabrics);
}

bool has_known_members(const Cluster& cluster, const NodeList& list) {
  if (!list.is_valid) return false;
  if (!is_hostlist_function(list.text.value) ||
      !cluster.release.has(behaviour::hostlist_functions)) {
    return true;
  }
  if (!cluster.knows_all_nodes) return false;
  return std::ranges::none_of(list.undefined, [&](NodeId node) {
    const std::string_view name = cluster.names[node];
    return consults_topology(name, cluster.release) &&
           (node_of_call(name, cluster) ||
            cluster.release.has(behaviour::topology_cannot_consult_itself));
  });
}

ResolvedTopology work_out(const Cluster& cluster, const Topology& written) {
  ResolvedTopology topology{.written = &written};
  topology.index_of.reserve(written.units.size());
  for (std::uint32_t index = 0; index < written.units.size(); ++index) {
    topology.index_of.try_emplace(written.units[index].name.value, index);
  }
  const std::vector<Joiners> joiners = assign_nodes(cluster, topology);
  resolve_members(cluster, joiners, topology);
  topology.is_readable = !is_topology_file_broken(cluster) &&
                         std::ranges::all_of(written.units, [&](const WrittenUnit& unit) {
                           return has_known_members(cluster, unit.nodes);
                         });
  const TopologyFile* file = cluster.loaded_topology_file();
  topology.is_whole = topology.is_readable && !written.units.empty() && file != nullptr &&
                      file->reading == TopologyFile::Reading::whole;
  if (written.is_block()) resolve_block_sizes(cluster, topology);
  if (written.is_tree()) {
    const bool has_all_children = link_switches(topology);
    add_switches_of_paths(topology, joiners);
    gather_nodes_upwards(topology);
    topology.is_whole = topology.is_whole && has_all_children && topology.unresolved.empty() &&
                        topology.index_of.size() == topology.units.size();
  }
  return topology;
}

struct Resolutions {
  explicit Resolutions(const Cluster& cluster) {
    for (const Topology* topology : cluster.loaded_topologies()) {
      if (!has_topology_plugin(cluster.release, topology->kind)) continue;
      place_of.emplace(topology, loaded.size());
      loaded.push_back(work_out(cluster, *topology));
    }
    if (!loaded.empty()) loaded.front().is_default = true;
  }

  std::vector<ResolvedTopology> loaded;
  std::unordered_map<const Topology*, std::size_t> place_of;
  mutable std::unordered_map<const Topology*, ResolvedTopology> others;
};

}  // namespace

std::span<const ResolvedTopology> resolved_topologies(const Cluster& cluster) {
  return cluster.derived<Resolutions>().loaded;
}

const ResolvedTopology& resolve(const Cluster& cluster, const Topology& topology) {
  const auto& all = cluster.derived<Resolutions>();
  if (all.place_of.contains(&topology)) return all.loaded[all.place_of.at(&topology)];
  const auto [other, is_new] = all.others.try_emplace(&topology);
  if (is_new) other->second = work_out(cluster, topology);
  return other->second;
}

NodeSet listed_nodes(const Cluster& cluster, const NodeList& list) {
  return cluster.knows_all_nodes ? list.defined : list.written();
}

bool has_topology_plugin(const Release& release, TopologyKind kind) {
  if (kind == TopologyKind::block) return release.has(behaviour::block_plugin);
  return kind < TopologyKind::ring || release.has(behaviour::ring_and_torus_plugins);
}

bool is_topology_file_broken(const Cluster& cluster) {
  const TopologyFile* file = cluster.loaded_topology_file();
  return file != nullptr && file->reading == TopologyFile::Reading::broken;
}

}  // namespace slurmtopo
