#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "model/topology/self_placements.hpp"
#include "parsers/hostlist/hostlist.hpp"
#include "tools/diff/diff.hpp"
#include "tools/diff/topologies.hpp"

namespace slurmtopo::plan {
namespace {

/// What the `Topology=` of nodes does to one topology.
struct SelfPlaced {
  NodeSetUnion nodes;
  /// A path of switches may name some that no file has.
  std::set<std::string_view> units;
};

using SelfPlacedByTopology = std::map<std::string_view, SelfPlaced>;

void add_self_placed(std::string_view value, const NodeSet& nodes, SelfPlacedByTopology& placed) {
  for (const SelfPlacement& placement : self_placements(value)) {
    SelfPlaced& there = placed[placement.topology];
    there.nodes.add(nodes);
    for (const std::string_view name : placement.path(TopologyKind::tree)) there.units.insert(name);
  }
}

Outline outline_live(const LiveTopology& topology, const Release& release, NodeNames& names) {
  Outline outline{topology.name, topology.format, topology.kind,
                  topology.is_default || topology.format == TopologyFormat::conf};
  for (const LiveUnit& live : topology.units) {
    Outline::Unit& unit = outline.units.emplace_back(Outline::Unit{.name = live.name});
    expand_hostlist(live.children, release,
                    [&unit](std::string_view name) { unit.children.emplace(name); });
    if (topology.format == TopologyFormat::conf && live.link_speed.value_or(1) != 1) {
      unit.properties[link_speed_property] = std::to_string(live.link_speed.value_or(1));
    }
    if (!unit.children.empty()) continue;
    NodeSetUnion nodes;
    expand_hostlist(live.nodes, release,
                    [&](std::string_view name) { nodes.add(names.intern(name)); });
    unit.nodes = nodes.result();
  }
  if (!topology.block_sizes.empty() && topology.block_sizes.front() > 0) {
    outline.base_size = topology.block_sizes.front();
    for (const std::uint32_t size : topology.block_sizes) {
      outline.levels.push_back(size / outline.base_size);
    }
  }
  return outline;
}

/// The controller builds no level above the first that spans every block.
void set_printed_sizes(Outline& outline) {
  const auto top = std::ranges::lower_bound(outline.levels, outline.units.size());
  if (top != outline.levels.end()) outline.levels.erase(std::next(top), outline.levels.end());
  std::vector<std::uint64_t> sizes;
  sizes.reserve(outline.levels.size());
  for (const std::uint64_t level : outline.levels) sizes.push_back(level * outline.base_size);
  if (!sizes.empty()) {
    outline.properties[block_sizes_property] = fmt::to_string(fmt::join(sizes, ","));
  }
}

/// Takes out of `file` what scontrol does not print of `live`.
void keep_printed_properties(const Outline& live, Outline& file, bool base_size_may_vary) {
  const bool infers_base_size = !file.properties.contains(block_sizes_property);
  if (infers_base_size && base_size_may_vary) file.base_size = live.base_size;
  if (live.levels.empty()) file.levels.clear();
  file.properties.clear();
  set_printed_sizes(file);
  for (Outline::Unit& unit : file.units) {
    std::erase_if(unit.properties,
                  [](const auto& property) { return property.first != link_speed_property; });
  }
}

void drop_units_made_by_nodes(Outline& live, const Outline& file, const SelfPlaced& placed) {
  std::set<std::string_view> made = placed.units;
  for (const Outline::Unit& unit : file.units) made.erase(unit.name);
  if (live.kind != TopologyKind::tree || made.empty()) return;
  std::erase_if(live.units,
                [&made](const Outline::Unit& unit) { return made.contains(unit.name); });
  for (Outline::Unit& unit : live.units) {
    std::erase_if(unit.children, [&made](const std::string& name) { return made.contains(name); });
  }
}

/// Leaves in both outlines the nodes whose place the file decides and scontrol prints.
void keep_comparable_nodes(Outline& live, Outline& file, const NodeSet& existing,
                           const NodeSet& self_placed) {
  // Blocks print names that are no nodes, but only until a node places itself.
  const bool prints_any_name =
      self_placed.empty() && std::ranges::any_of(live.units, [&](const Outline::Unit& unit) {
        return !(unit.nodes - existing).empty();
      });
  if (prints_any_name) return;
  const NodeSet comparable = existing - self_placed;
  for (Outline* outline : {&live, &file}) {
    for (Outline::Unit& unit : outline->units) unit.nodes = unit.nodes & comparable;
  }
}

}  // namespace

Diff compare_with_controller(const LiveState& before, const Cluster& after) {
  Diff diff{.release = after.release};
  const ComparedCluster side(after, diff.names);
  NodeSetUnion all_nodes;
  all_nodes.add(after.all_nodes());
  SelfPlacedByTopology placed;
  for (const NodeKind& kind : after.node_kinds) {
    add_self_placed(kind.entry.value("Topology"), kind.nodes, placed);
  }
  for (const LiveNode& live : before.nodes) {
    const NodeId node = diff.names.intern(live.name);
    all_nodes.add(node);
    if (!live.topology.empty()) {
      add_self_placed(live.topology, NodeSet(NodeSet::Run{node, node + 1}), placed);
    }
  }
  const NodeSet existing = all_nodes.result();

  std::vector<Outline> running;
  for (const LiveTopology& topology : before.topologies) {
    set_printed_sizes(running.emplace_back(outline_live(topology, after.release, diff.names)));
  }
  std::vector<Outline> written;
  for (const Topology* topology : after.loaded_topologies()) {
    Outline& file = written.emplace_back(
        outline_topology(side, *topology, after.loaded_topology_file()->format));
    auto live = std::ranges::find(running, file.name, &Outline::name);
    if (live == running.end() && written.size() == 1) live = running.begin();
    if (live == running.end() || live->kind != file.kind) continue;
    const NodeSet self_placed = placed[live->name].nodes.result();
    keep_printed_properties(*live, file, after.has_dynamic_nodes() || !self_placed.empty());
    drop_units_made_by_nodes(*live, file, placed[live->name]);
    keep_comparable_nodes(*live, file, existing, self_placed);
  }
  // A plugin with an empty file has loaded nothing.
  if (written.empty()) {
    std::erase_if(running, [](const Outline& outline) {
      return outline.format == TopologyFormat::conf && outline.units.empty();
    });
  }
  compare_outlines(running, written, diff);
  return diff;
}

}  // namespace slurmtopo::plan
