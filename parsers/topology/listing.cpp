#include "parsers/topology/listing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "model/base/error.hpp"
#include "model/releases/controller.hpp"
#include "model/topology/self_placements.hpp"
#include "parsers/hostlist/fold.hpp"
#include "parsers/hostlist/hostlist.hpp"

namespace slurmtopo {
namespace {

/// Slurm sorts a list by what precedes a name's last number, and then by that number.
bool listed_before(std::string_view left, std::string_view right) {
  const auto prefix = [](std::string_view name) {
    while (!name.empty() && is_digit(name.back())) name.remove_suffix(1);
    return name;
  };
  if (prefix(left) != prefix(right)) return natural_less(prefix(left), prefix(right));
  return std::pair(left.size(), left) < std::pair(right.size(), right);
}

/// Slurm and `fold` differ only over names with text after their last number.
bool has_text_after_number(std::string_view name) {
  return !name.empty() && !is_digit(name.back()) && std::ranges::any_of(name, is_digit);
}

struct NameOrder {
  explicit NameOrder(const Cluster& cluster)
      : is_as_folded(std::ranges::none_of(cluster.names.all(), has_text_after_number)),
        is_as_listed(!is_as_folded && std::ranges::is_sorted(cluster.names.all(), listed_before)) {}
  bool is_as_folded;
  bool is_as_listed;
};

std::string listed(const NodeSet& nodes, const Cluster& cluster) {
  const auto& order = cluster.derived<NameOrder>();
  if (order.is_as_folded) return printable(fold(nodes, cluster));
  std::vector<std::string_view> names = cluster.names.of(nodes);
  if (!order.is_as_listed) std::ranges::sort(names, listed_before);
  return printable(fold_in_order(names));
}

/// Slurm repeats the file's text for a block until a node joins it or leaves it.
std::string block_nodes_field(const Cluster& cluster, const WrittenUnit& block,
                              const NodeSet& members) {
  const bool is_as_written = members == block.nodes.defined || !cluster.knows_all_nodes;
  if (!is_as_written) return " Nodes=" + listed(members, cluster);
  return block.nodes.is_given() ? " Nodes=" + printable(block.nodes.text.value) : "";
}

std::string list_blocks(const Cluster& cluster, const Topology& topology) {
  const ResolvedTopology& layout = resolve(cluster, topology);
  const auto& blocks = topology.units;
  const bool has_sizes = cluster.release.has(behaviour::lists_aggregates_and_sizes);
  std::string text;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    text += fmt::format("BlockName={} BlockIndex={}{}", printable(blocks[index].name.value), index,
                        block_nodes_field(cluster, blocks[index], layout.units[index].nodes));
    text += has_sizes ? fmt::format(" BlockSize={}\n", layout.base_size) : "\n";
  }
  if (!has_sizes) return text;
  for (const Aggregate& aggregate : aggregates_of(layout)) {
    text += fmt::format("AggregatedBlock={} BlockIndex={} Nodes={} BlockSize={}\n",
                        printable(name_of(aggregate, topology)), aggregate.index,
                        listed(nodes_of(aggregate, layout), cluster),
                        std::uint64_t{aggregate.level} * layout.base_size);
  }
  return text;
}

std::string list_switches(const Cluster& cluster, const Topology& topology) {
  const ResolvedTopology& tree = resolve(cluster, topology);
  std::vector<std::string> children;
  children.reserve(tree.units.size() + tree.added.size());
  for (const WrittenUnit& written : topology.units) {
    children.emplace_back(written.nodes.is_given() ? "" : written.children_text.value);
  }
  for (const ResolvedUnit& added : tree.added) {
    std::string& list = children[added.parents.front()];
    list.append(list.empty() ? "" : ",").append(added.name);
    children.emplace_back();
  }

  std::string text;
  std::size_t index = 0;
  const auto add_line = [&](const ResolvedUnit& unit, std::uint32_t speed, std::string_view nodes) {
    const std::string& below = children[index++];
    text +=
        fmt::format("SwitchName={} Level={} LinkSpeed={} Nodes={}{}{}\n", printable(unit.name),
                    unit.level, speed, nodes, below.empty() ? "" : " Switches=", printable(below));
  };
  const bool is_conf = !cluster.loads_topology_yaml();
  for (const WrittenUnit& written : topology.units) {
    const ResolvedUnit& unit = tree.units[index];
    const bool is_as_written =
        written.nodes.is_given() && cluster.release.has(behaviour::lists_leaves_as_written);
    add_line(unit, written.link_speed.value_or(is_conf ? 1 : 0),
             is_as_written ? printable(written.nodes.text.value) : listed(unit.nodes, cluster));
  }
  for (const ResolvedUnit& unit : tree.added) add_line(unit, 0, listed(unit.nodes, cluster));
  return text;
}

/// A ring's nodes keep their order.
std::string list_rings(const Cluster& cluster, const Topology& topology) {
  std::string text;
  for (const WrittenUnit& ring : topology.units) {
    std::vector<std::string_view> names;
    expand_hostlist(ring.nodes.text.value, cluster.release, [&](std::string_view name) {
      if (const auto node = cluster.find_node(name)) names.push_back(cluster.names[*node]);
    });
    text += fmt::format("RingName={}{}{} RingSize={}\n", printable(ring.name.value),
                        ring.nodes.is_given() ? " Nodes=" : "", printable(fold_in_order(names)),
                        names.size());
  }
  return text;
}

/// The positions at which it can begin: they step around each axis until they are back at the
/// first.
std::uint64_t count_anchors(const TorusPlacement& placement, const TorusPoint& torus) {
  std::uint64_t anchors = 1;
  for (std::size_t axis = 0; axis < torus.size(); ++axis) {
    const std::uint64_t spacing = placement.anchor_spacing.at(axis);
    anchors *=
        torus.at(axis) / std::gcd(torus.at(axis), spacing > 0 ? spacing : placement.dims.at(axis));
  }
  return anchors;
}

std::string list_toruses(const Cluster& cluster, const Topology& topology) {
  const auto size_of = [](const TorusPlacement& box) { return volume_of(box.dims); };
  std::string text;
  for (const WrittenUnit& unit : topology.units) {
    const std::string name = printable(unit.name.value);
    text += fmt::format("TorusName={} Dims={} Nodes={}\n", name, fmt::join(unit.torus.dims, "x"),
                        listed(listed_nodes(cluster, unit.nodes), cluster));
    std::vector<TorusPlacement> placements = unit.torus.placements;
    std::ranges::stable_sort(placements, {}, size_of);
    for (const TorusPlacement& box : placements) {
      text +=
          fmt::format("  TorusName={} PlacementDims={}({}) Anchors={}\n", name,
                      fmt::join(box.dims, "x"), size_of(box), count_anchors(box, unit.torus.dims));
    }
  }
  return text;
}

/// Whether a `Topology=` on nodes adds to the members that the file gives, or may take from them.
bool nodes_place_themselves(const Cluster& cluster, const Topology& topology) {
  const NodeSet& written = resolve(cluster, topology).covered;
  return std::ranges::any_of(cluster.node_kinds, [&](const NodeKind& kind) {
    const std::string_view value = kind.entry.value("Topology");
    return !value.empty() &&
           (names_topology(value, topology.name.value) || !(kind.nodes & written).empty());
  });
}

}  // namespace

std::string list_topology(const Cluster& cluster, const Topology& topology) {
  const bool has_positions =
      topology.kind == TopologyKind::ring || topology.kind == TopologyKind::torus3d;
  if (has_positions && nodes_place_themselves(cluster, topology)) {
    throw Error("slurmtopo does not follow the Topology= of nodes on a ring or a torus",
                "--format map shows the members that the file gives");
  }
  switch (topology.kind) {
    case TopologyKind::block: return list_blocks(cluster, topology);
    case TopologyKind::tree: return list_switches(cluster, topology);
    case TopologyKind::ring: return list_rings(cluster, topology);
    case TopologyKind::torus3d: return list_toruses(cluster, topology);
    default: return {};
  }
}

std::string name_of(const Aggregate& aggregate, const Topology& topology) {
  std::vector<std::string_view> names;
  names.reserve(aggregate.count);
  for (const WrittenUnit& block :
       std::span(topology.units).subspan(aggregate.first, aggregate.count)) {
    names.push_back(block.name.value);
  }
  return fold_in_order(names);
}

}  // namespace slurmtopo
