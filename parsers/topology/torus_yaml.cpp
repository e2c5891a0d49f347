#include "parsers/topology/torus_yaml.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

namespace slurmtopo {
namespace {

/// Whether a box of `dims` that begins at `corner` ends within `bounds`.
bool box_fits(const TorusPoint& corner, const TorusPoint& dims, const TorusPoint& bounds) {
  return corner[0] + dims[0] <= bounds[0] && corner[1] + dims[1] <= bounds[1] &&
         corner[2] + dims[2] <= bounds[2];
}

class TorusReader {
 public:
  TorusReader(const Cluster& cluster, YamlValues& values, NodeListReader& lists)
      : cluster_(&cluster), values_(&values), lists_(&lists) {}

  WrittenUnit read(const YamlNode& item) {
    WrittenUnit torus{.name = values_->text(item.find("name")), .span = item.span};
    if (const YamlNode* name = item.find("name"); name != nullptr && torus.name.value.empty()) {
      values_->refuse(head_of(*name), "a torus needs a name", "give it one");
    }
    const auto dims = read_box(item, "a torus");
    if (!dims) return torus;
    geometry_.dims = *dims;
    const Text nodes = values_->text(item.find("nodes"));
    const auto regions = values_->items(item.find("regions"));
    if (nodes.span.known() && !regions.empty()) {
      values_->refuse(nodes.span, "a torus has both nodes and regions", "keep one of the two");
    } else if (!nodes.value.empty()) {
      torus.nodes = read_members(nodes, geometry_.dims);
      if (torus.nodes.is_valid) claim_positions(nodes.value, {}, geometry_.dims);
    }
    if (!regions.empty()) torus.nodes = read_regions(regions);
    for (const YamlNode& placement : values_->items(item.find("placements"))) {
      read_placement(placement);
    }
    torus.torus = std::move(geometry_);
    return torus;
  }

 private:
  /// What is absent is 0. Nothing where it is refused.
  std::optional<TorusPoint> read_point(const YamlNode& owner, std::string_view key) {
    TorusPoint point{};
    const YamlNode* node = owner.find(key);
    if (node == nullptr) return point;
    if (!values_->is_mapping(*node, quote(key), {"x", "y", "z"})) return std::nullopt;
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      const YamlNode* length = node->find(std::string_view("xyz").substr(axis, 1));
      const auto number = length != nullptr ? values_->integer(*length) : 0;
      if (!number) return std::nullopt;
      point.at(axis) = static_cast<std::uint16_t>(*number);
    }
    return point;
  }

  std::optional<TorusPoint> read_box(const YamlNode& owner, std::string_view what) {
    constexpr std::uint64_t largest = std::numeric_limits<std::uint32_t>::max();
    const auto dims = read_point(owner, "dims");
    if (!dims || (volume_of(*dims) > 0 && volume_of(*dims) <= largest)) return dims;
    const YamlNode* written = owner.find("dims");
    values_->refuse(head_of(written != nullptr ? *written : owner),
                    fmt::format("{} cannot have the dims {}", what, fmt::join(*dims, "x")),
                    "give each of x, y and z its length in nodes");
    return std::nullopt;
  }

  NodeList read_members(Text hostlist, const TorusPoint& dims) {
    NodeList nodes = lists_->read(hostlist);
    const std::uint64_t count = check_hostlist(hostlist.value, cluster_->release).count;
    if (nodes.is_valid && count != volume_of(dims)) {
      values_->refuse(hostlist.span,
                      fmt::format("the dims {} need {}, but {} listed", fmt::join(dims, "x"),
                                  counted(volume_of(dims), "node"), counted(count, "is", "are")),
                      "list one node for each position, or describe the filled parts as regions");
      nodes.is_valid = false;
    }
    return nodes;
  }

  void refuse_outside(const YamlNode& node, std::string_view what) {
    values_->refuse(
        head_of(node), fmt::format("{} reaches outside its torus", what),
        fmt::format("the torus is {}, and positions count from 0", fmt::join(geometry_.dims, "x")));
  }

  /// The nodes of all regions, with the text of the first.
  NodeList read_regions(std::span<const YamlNode> regions) {
    Text first;
    NodeSetUnion defined;
    NodeSetUnion undefined;
    for (const YamlNode& region : regions) {
      const NodeList nodes = read_region(region);
      if (!first.span.known()) first = nodes.text;
      defined.add(nodes.defined);
      undefined.add(nodes.undefined);
    }
    return {first, defined.result(), undefined.result()};
  }

  NodeList read_region(const YamlNode& region) {
    if (!values_->is_mapping(region, "a region", {"anchor", "dims", "nodes"}, {"nodes"})) return {};
    const auto anchor = read_point(region, "anchor");
    const auto dims = read_box(region, "a region");
    const YamlNode* written = region.find("nodes");
    if (!anchor || !dims || written == nullptr) return {};
    geometry_.regions.push_back({*anchor, *dims, written->text.value});
    if (!box_fits(*anchor, *dims, geometry_.dims)) {
      refuse_outside(region, "a region");
      return {};
    }
    NodeList nodes = read_members({values_->text(written).value, written->span}, *dims);
    if (nodes.is_valid && !claim_positions(nodes.text.value, *anchor, *dims)) {
      values_->refuse(head_of(region), "a region overlaps an earlier one", "move its anchor");
    }
    return nodes;
  }

  /// False if one is taken. A name that slurm.conf does not define takes none.
  bool claim_positions(std::string_view hostlist, const TorusPoint& anchor,
                       const TorusPoint& dims) {
    bool are_free = true;
    std::uint64_t index = 0;
    expand_hostlist(hostlist, cluster_->release, [&](std::string_view name) {
      const TorusPoint position{anchor[0] + (index % dims[0]),
                                anchor[1] + (index / dims[0] % dims[1]),
                                anchor[2] + (index / dims[0] / dims[1])};
      ++index;
      const NodeId node = lists_->node_named(name);
      if (cluster_->knows_all_nodes && !cluster_->is_defined(node)) return;
      are_free = geometry_.cells.try_emplace(position, node).second && are_free;
    });
    return are_free;
  }

  void read_placement(const YamlNode& placement) {
    if (!values_->is_mapping(placement, "a placement", {"dims", "anchor_seed", "anchor_spacing"})) {
      return;
    }
    const auto dims = read_box(placement, "a placement");
    const auto seed = read_point(placement, "anchor_seed");
    const auto spacing = read_point(placement, "anchor_spacing");
    if (dims && seed && spacing) geometry_.placements.push_back({*dims, *seed, *spacing});
    if (dims && !box_fits({}, *dims, geometry_.dims)) refuse_outside(placement, "a placement");
    if (seed && !box_fits(*seed, {1, 1, 1}, geometry_.dims))
      refuse_outside(placement, "anchor_seed");
    if (spacing && !box_fits({}, *spacing, geometry_.dims))
      refuse_outside(placement, "anchor_spacing");
  }

  const Cluster* cluster_;
  YamlValues* values_;
  NodeListReader* lists_;
  TorusGeometry geometry_;
};

}  // namespace

void read_torus(const Cluster& cluster, const YamlNode& item, YamlValues& values,
                NodeListReader& lists, Topology& topology) {
  if (!values.is_mapping(item, "a torus", {"name", "dims", "nodes", "regions", "placements"},
                         {"name"})) {
    return;
  }
  topology.units.push_back(TorusReader(cluster, values, lists).read(item));
}

}  // namespace slurmtopo
