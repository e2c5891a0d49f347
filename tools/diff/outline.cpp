#include "tools/diff/outline.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "model/topology/layout.hpp"
#include "parsers/topology/yaml_tree.hpp"
#include "tools/diff/values.hpp"

namespace slurmtopo::plan {
namespace {

/// One line for a YAML value, the same however it is laid out.
std::string flow_text(const YamlNode& node, const Release& release) {
  if (node.kind == YamlNode::Kind::scalar) {
    return node.key.value == "nodes" ? refold_in_order(node.text.value, release)
                                     : std::string(node.text.value);
  }
  const bool is_list = node.kind == YamlNode::Kind::list;
  std::vector<std::string> parts;
  for (const YamlNode& child : node.children) {
    const std::string text = flow_text(child, release);
    parts.push_back(is_list ? text : fmt::format("{}: {}", child.key.value, text));
  }
  if (is_list) return fmt::format("[{}]", fmt::join(parts, ", "));
  std::ranges::sort(parts);
  return fmt::format("{{{}}}", fmt::join(parts, ", "));
}

/// The geometry of each torus, which the model does not keep, through `Cluster::derived`.
class TorusGeometry {
 public:
  explicit TorusGeometry(const Cluster& cluster) {
    if (!cluster.topology_yaml) return;
    Sources copy;
    const FileId file = copy.add({}, cluster.sources[cluster.topology_yaml->file].content);
    gather(read_yaml_tree(copy, file).root, cluster.release);
  }

  [[nodiscard]] Outline::Properties of(const NodeGroup& torus) const {
    const auto found = by_place_.find(torus.span.begin);
    return found == by_place_.end() ? Outline::Properties{} : found->second;
  }

 private:
  void gather(const YamlNode& node, const Release& release) {
    for (const YamlNode& child : node.children) {
      if (node.key.value != "toruses") {
        gather(child, release);
        continue;
      }
      for (const std::string_view key : {"dims", "nodes", "regions", "placements"}) {
        const YamlNode* value = child.find(key);
        if (value != nullptr) by_place_[child.span.begin][key] = flow_text(*value, release);
      }
    }
  }

  std::unordered_map<std::uint32_t, Outline::Properties> by_place_;
};

class Outliner {
 public:
  Outliner(const ComparedCluster& side, const Topology& topology, Outline& outline)
      : side_(&side), cluster_(&side.cluster()), topology_(&topology), outline_(&outline) {}

  void operator()(const FlatTopology& /*flat*/) const {}

  void operator()(const BlockTopology& topology) const {
    for (const Block& block : topology.blocks) add(block);
    std::vector<std::int64_t> sizes;
    sizes.reserve(topology.sizes.size());
    for (const auto& size : topology.sizes) sizes.push_back(size.value);
    if (!sizes.empty()) {
      outline_->properties[block_sizes_property] = fmt::to_string(fmt::join(sizes, ","));
    }
    if (topology.levels.span.known()) outline_->properties["BlockLevels"] = topology.levels.value;
    const BlockLayout& layout = block_layout(*cluster_, *topology_);
    outline_->base_size = layout.base_size;
    outline_->levels = layout.levels;
    outline_->order_matters = true;
  }

  void operator()(const TreeTopology& topology) const {
    for (const Switch& written : topology.switches) {
      Outline::Unit& unit = add(written);
      unit.children.assign(written.children.begin(), written.children.end());
      if (const std::uint32_t speed = written.link_speed.value_or(1); speed != 1) {
        unit.properties[link_speed_property] = std::to_string(speed);
      }
    }
    outline_->order_matters =
        has_word(cluster_->setting_value("TopologyParam"), "SwitchAsNodeRank");
  }

  void operator()(const RingTopology& topology) const {
    for (const NodeGroup& ring : topology.rings) {
      add(ring).properties["order"] = refold_in_order(ring.nodes.text.value, cluster_->release);
    }
  }

  void operator()(const TorusTopology& topology) const {
    for (const NodeGroup& torus : topology.toruses) {
      add(torus).properties = cluster_->derived<TorusGeometry>().of(torus);
    }
  }

 private:
  Outline::Unit& add(const auto& unit) const {
    return outline_->units.emplace_back(Outline::Unit{
        .name = std::string(unit.name.value), .nodes = side_->shared(unit.nodes.written())});
  }

  const ComparedCluster* side_;
  const Cluster* cluster_;
  const Topology* topology_;
  Outline* outline_;
};

}  // namespace

Outline outline_topology(const ComparedCluster& side, const Topology& topology,
                         TopologyFormat format) {
  Outline outline{.name = std::string(topology.name.value),
                  .format = format,
                  .kind = topology.kind(),
                  .is_default = topology.is_default.value};
  std::visit(Outliner(side, topology, outline), topology.shape);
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
