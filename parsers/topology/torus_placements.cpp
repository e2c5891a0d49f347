#include "parsers/topology/torus_placements.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "parsers/topology/yaml_tree.hpp"

namespace slurmtopo {
namespace {

/// A mapping stands for a list of itself.
std::span<const YamlNode> yaml_items_of(const YamlNode* node) {
  if (node == nullptr) return {};
  if (node->kind == YamlNode::Kind::mapping) return {node, 1};
  return node->children;
}

/// 0 where it is not given.
std::uint64_t length_on_axis(const YamlNode& owner, std::string_view key, std::size_t axis) {
  const YamlNode* point = owner.find(key);
  if (point == nullptr) return 0;
  const YamlNode* length = point->find(std::string_view("xyz").substr(axis, 1));
  if (length == nullptr) return 0;
  return static_cast<std::uint16_t>(parse_yaml_integer(length->text.value).value_or(0));
}

/// Anchors step around each axis until they are back at the first.
TorusPlacement placement_on_torus(const YamlNode& torus, const YamlNode& item) {
  TorusPlacement placement;
  for (std::size_t axis = 0; axis < placement.dims.size(); ++axis) {
    const std::uint64_t around = std::max<std::uint64_t>(length_on_axis(torus, "dims", axis), 1);
    const std::uint64_t length = length_on_axis(item, "dims", axis);
    const std::uint64_t spacing = length_on_axis(item, "anchor_spacing", axis);
    placement.dims.at(axis) = length;
    placement.size *= length;
    placement.anchors *= around / std::gcd(around, spacing > 0 ? spacing : length);
  }
  return placement;
}

}  // namespace

std::map<std::uint32_t, std::vector<TorusPlacement>> read_torus_placements(const Cluster& cluster) {
  if (!cluster.topology_yaml) return {};
  Sources copy;
  const FileId file = copy.add({}, cluster.sources[cluster.topology_yaml->file].content);
  const YamlTree tree = read_yaml_tree(copy, file);
  std::map<std::uint32_t, std::vector<TorusPlacement>> by_torus;
  for (const YamlNode& topology : yaml_items_of(&tree.root)) {
    const YamlNode* shape = topology.find("torus3d");
    if (shape == nullptr) continue;
    for (const YamlNode& torus : yaml_items_of(shape->find("toruses"))) {
      std::vector<TorusPlacement>& placements = by_torus[torus.span.begin];
      for (const YamlNode& item : yaml_items_of(torus.find("placements"))) {
        placements.push_back(placement_on_torus(torus, item));
      }
      std::ranges::stable_sort(placements, {}, &TorusPlacement::size);
    }
  }
  return by_torus;
}

}  // namespace slurmtopo
