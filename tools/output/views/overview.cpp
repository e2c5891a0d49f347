#include "tools/output/views/overview.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "model/base/error.hpp"
#include "model/topology/layout.hpp"
#include "model/topology/units.hpp"
#include "parsers/hostlist/fold.hpp"
#include "parsers/topology/listing.hpp"

namespace slurmtopo::views {
namespace {

std::vector<Unit> block_units(const Cluster& cluster, const Topology& topology) {
  const BlockLayout& layout = block_layout(cluster, topology);
  std::vector<Unit> units;
  // The highest unit so far that holds each block.
  std::vector<std::uint32_t> top;
  for (const Block& block : topology.blocks()->blocks) {
    top.push_back(static_cast<std::uint32_t>(units.size()));
    units.push_back({.name = std::string(block.name.value), .nodes = layout.members[top.back()]});
  }
  for (const Aggregate& aggregate : aggregates_of(layout)) {
    const auto index = static_cast<std::uint32_t>(units.size());
    const auto level = std::ranges::find(layout.levels, aggregate.level) - layout.levels.begin();
    Unit unit{.name = name_of(aggregate, *topology.blocks()),
              .nodes = nodes_of(aggregate, layout),
              .level = static_cast<std::uint32_t>(level)};
    for (std::uint32_t& child : std::span(top).subspan(aggregate.first, aggregate.count)) {
      if (units[child].parents.empty()) {
        units[child].parents.push_back(index);
        unit.children.push_back(child);
      }
      child = index;
    }
    units.push_back(std::move(unit));
  }
  return units;
}

std::vector<Unit> switch_units(const Cluster& cluster, const Topology& topology) {
  const TreeLayout& layout = tree_layout(cluster, topology);
  const auto& written = topology.tree()->switches;
  if (!layout.unresolved.empty()) {
    throw Error(fmt::format("{}: the switches form a cycle",
                            cluster.sources.place(written[layout.unresolved.front()].name.span)),
                "'slurmtopo lint' says more");
  }
  std::vector<Unit> units;
  units.reserve(layout.switches.size());
  for (const TreeLayout::Branch& branch : layout.switches) {
    units.push_back({std::string(written[units.size()].name.value), branch.nodes, branch.level,
                     branch.children, branch.parents});
  }
  auto index_of = layout.index_of;
  for (const auto& [name, parent, nodes, level] : layout.added) {
    index_of[name] = static_cast<std::uint32_t>(units.size());
    units[index_of.at(parent)].children.push_back(index_of[name]);
    units.push_back({std::string(name), nodes, level, {}, {index_of.at(parent)}});
  }
  return units;
}

std::vector<Unit> all_units(const Cluster& cluster, const Topology& topology) {
  if (topology.blocks() != nullptr) return block_units(cluster, topology);
  if (topology.tree() != nullptr) return switch_units(cluster, topology);
  std::vector<Unit> units;
  for (const auto& [name, nodes] : units_of(topology)) {
    units.push_back({std::string(name.value), listed_nodes(cluster, *nodes)});
  }
  return units;
}

std::uint32_t size_of_most_racks(const Overview& overview) {
  std::map<std::uint32_t, std::size_t> racks_by_size;
  for (const std::uint32_t rack : overview.racks) {
    const std::uint32_t size = overview.units[rack].nodes.size();
    if (2 * ++racks_by_size[size] > overview.racks.size()) return size;
  }
  return 0;
}

Fill fill_of(std::uint32_t size, std::uint32_t usual) {
  if (size == 0) return Fill::empty;
  if (usual == 0 || size == usual) return Fill::full;
  return size < usual ? Fill::short_of_nodes : Fill::spare;
}

}  // namespace

std::string_view to_string(Fill fill) {
  constexpr std::array<std::string_view, 4> names{"full", "short", "spare", "empty"};
  return names.at(static_cast<std::size_t>(fill));
}

Overview::Overview(const Cluster& of_cluster, const Topology& of_topology,
                   std::optional<NodeSet> to_mark)
    : cluster(&of_cluster),
      topology(&of_topology),
      units(all_units(of_cluster, of_topology)),
      marked(std::move(to_mark)) {
  NodeSetUnion covered;
  for (std::uint32_t index = 0; index < units.size(); ++index) {
    Unit& unit = units[index];
    if (marked) unit.marked = unit.nodes & *marked;
    if (!unit.children.empty()) continue;
    racks.push_back(index);
    covered.add(unit.nodes);
  }
  outside = cluster->all_nodes() - covered.result();
  usual_size = topology->blocks() != nullptr ? block_layout(*cluster, *topology).base_size
                                             : size_of_most_racks(*this);
  for (const auto rack : racks) units[rack].fill = fill_of(units[rack].nodes.size(), usual_size);
}

std::string Overview::count_racks(std::uint64_t count) const {
  switch (topology->kind()) {
    case TopologyKind::block: return counted(count, "block");
    case TopologyKind::tree: return counted(count, "leaf switch", "leaf switches");
    case TopologyKind::ring: return counted(count, "ring");
    case TopologyKind::torus3d: return counted(count, "torus", "toruses");
    default: return counted(count, "rack");
  }
}

std::string Overview::headline() const {
  if (racks.empty()) return "No blocks or switches";
  NodeSetUnion nodes;
  std::map<Fill, std::size_t> fills;
  for (const std::uint32_t rack : racks) {
    nodes.add(units[rack].nodes);
    ++fills[units[rack].fill.value_or(Fill::full)];
  }
  fills.erase(Fill::full);
  std::string text =
      fmt::format("{} in {}", counted(nodes.result().size(), "node"), count_racks(racks.size()));
  if (usual_size > 0) text += fmt::format(" of {}", usual_size);
  for (const auto& [fill, count] : fills) {
    text +=
        fmt::format("{} {} {}", fill == fills.begin()->first ? ":" : ",", count, to_string(fill));
  }
  return text;
}

const Unit* Overview::around_marked() const {
  const Unit* lowest = nullptr;
  for (const Unit& unit : units) {
    if (unit.marked == marked && (lowest == nullptr || unit.level < lowest->level)) lowest = &unit;
  }
  return lowest;
}

std::vector<Bundle> bundle_units(const Overview& overview) {
  using Likeness = std::tuple<std::vector<std::uint32_t>, std::uint32_t, std::uint32_t>;
  std::map<Likeness, std::size_t> first_alike;
  std::vector<std::vector<std::string_view>> names(overview.units.size());
  for (std::size_t index = 0; index < names.size(); ++index) {
    const Unit& unit = overview.units[index];
    std::size_t first = index;
    if (unit.fill && overview.racks.size() > most_racks_in_detail) {
      const Likeness likeness{unit.parents, unit.nodes.size(), unit.marked.size()};
      first = first_alike.try_emplace(likeness, index).first->second;
    }
    names[first].push_back(unit.name);
  }
  std::vector<Bundle> bundles;
  bundles.reserve(names.size());
  for (const std::vector<std::string_view>& alike : names) {
    bundles.push_back({&overview.units[bundles.size()], static_cast<std::uint32_t>(alike.size()),
                       fold_briefly(alike, overview.cluster->release)});
  }
  return bundles;
}

}  // namespace slurmtopo::views
