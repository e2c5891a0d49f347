#include "tools/diff/outline.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/cluster/values.hpp"
#include "model/topology/resolved.hpp"
#include "parsers/conf/comparison.hpp"

namespace slurmtopo::plan {
namespace {

std::string point_text(const TorusPoint& point) {
  return fmt::format("{{x: {}, y: {}, z: {}}}", point[0], point[1], point[2]);
}

/// Each is one line of YAML, the same however the file lays it out.
Outline::Properties torus_properties(const WrittenUnit& unit, const Release& release) {
  const auto unless_zero = [](std::string_view key, const TorusPoint& point) {
    return point == TorusPoint{} ? "" : fmt::format("{}: {}, ", key, point_text(point));
  };
  std::map<std::string_view, std::vector<std::string>> lists;
  for (const auto& [anchor, dims, nodes] : unit.torus.regions) {
    lists["regions"].push_back(fmt::format("{{anchor: {}, dims: {}, nodes: {}}}",
                                           point_text(anchor), point_text(dims),
                                           refold_in_order(nodes, release)));
  }
  for (const auto& [dims, seed, spacing] : unit.torus.placements) {
    lists["placements"].push_back(fmt::format("{{{}{}dims: {}}}", unless_zero("anchor_seed", seed),
                                              unless_zero("anchor_spacing", spacing),
                                              point_text(dims)));
  }
  Outline::Properties properties{{"dims", point_text(unit.torus.dims)}};
  for (const auto& [key, items] : lists)
    properties[key] = fmt::format("[{}]", fmt::join(items, ", "));
  if (unit.torus.regions.empty() && unit.nodes.is_given()) {
    properties["nodes"] = refold_in_order(unit.nodes.text.value, release);
  }
  return properties;
}

Outline::Properties properties_of(const WrittenUnit& unit, TopologyKind kind,
                                  const Release& release) {
  if (kind == TopologyKind::torus3d) return torus_properties(unit, release);
  if (kind == TopologyKind::ring)
    return {{"order", refold_in_order(unit.nodes.text.value, release)}};
  const std::uint32_t speed = unit.link_speed.value_or(1);
  if (speed == 1) return {};
  return {{link_speed_property, std::to_string(speed)}};
}

}  // namespace

Outline outline_topology(const ComparedCluster& side, const Topology& topology,
                         TopologyFormat format) {
  const Cluster& cluster = side.cluster();
  Outline outline{std::string(topology.name.value), format, topology.kind,
                  topology.is_default.value};
  for (const WrittenUnit& unit : topology.units) {
    outline.units.push_back({std::string(unit.name.value), side.shared(unit.nodes.written()),
                             std::set<std::string>(unit.children.begin(), unit.children.end()),
                             properties_of(unit, topology.kind, cluster.release)});
  }
  outline.order_matters =
      topology.is_block() ||
      (topology.is_tree() && Values(cluster)["TopologyParam"].has("SwitchAsNodeRank"));
  for (const auto& size : topology.sizes) {
    std::string& sizes = outline.properties[block_sizes_property];
    sizes += fmt::format("{}{}", sizes.empty() ? "" : ",", size.value);
  }
  if (topology.levels.span.known()) outline.properties["BlockLevels"] = topology.levels.value;
  if (topology.is_block()) {
    outline.base_size = resolve(cluster, topology).base_size;
    outline.levels = resolve(cluster, topology).levels;
  }
  return outline;
}

std::vector<Outline> outline_file(const ComparedCluster& side, const TopologyFile* file) {
  std::vector<Outline> outlines;
  if (file == nullptr) return outlines;
  for (const Topology& topology : file->topologies) {
    outlines.push_back(outline_topology(side, topology, file->format));
  }
  // Where none or several claim it, the first is the default.
  const auto claimed = std::ranges::find_if(outlines, &Outline::is_default);
  if (claimed != outlines.end()) std::rotate(outlines.begin(), claimed, std::next(claimed));
  for (Outline& outline : outlines) outline.is_default = &outline == &outlines.front();
  return outlines;
}

}  // namespace slurmtopo::plan
