#include "parsers/topology/listing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "model/base/error.hpp"
#include "model/releases/listing.hpp"
#include "model/topology/units.hpp"
#include "parsers/hostlist/fold.hpp"
#include "parsers/hostlist/hostlist.hpp"
#include "parsers/topology/torus_placements.hpp"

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
std::string block_nodes_field(const Cluster& cluster, const Block& block, const NodeSet& members) {
  const bool is_as_written = members == block.nodes.defined || !cluster.knows_all_nodes;
  if (!is_as_written) return " Nodes=" + listed(members, cluster);
  return block.nodes.is_given() ? " Nodes=" + printable(block.nodes.text.value) : "";
}

std::string list_blocks(const Cluster& cluster, const Topology& topology) {
  const BlockLayout& layout = block_layout(cluster, topology);
  const auto& blocks = topology.blocks()->blocks;
  const bool has_sizes = cluster.release.has(behaviour::lists_aggregates_and_sizes);
  std::string text;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    text += fmt::format("BlockName={} BlockIndex={}{}", printable(blocks[index].name.value), index,
                        block_nodes_field(cluster, blocks[index], layout.members[index]));
    text += has_sizes ? fmt::format(" BlockSize={}\n", layout.base_size) : "\n";
  }
  if (!has_sizes) return text;
  for (const Aggregate& aggregate : aggregates_of(layout)) {
    text += fmt::format("AggregatedBlock={} BlockIndex={} Nodes={} BlockSize={}\n",
                        printable(name_of(aggregate, *topology.blocks())), aggregate.index,
                        listed(nodes_of(aggregate, layout), cluster),
                        std::uint64_t{aggregate.level} * layout.base_size);
  }
  return text;
}

std::string list_switches(const Cluster& cluster, const Topology& topology) {
  const TreeLayout& layout = tree_layout(cluster, topology);
  std::unordered_map<std::string_view, std::string> children;
  for (const Switch& written : topology.tree()->switches) {
    if (!written.nodes.is_given()) children[written.name.value] = written.children_text.value;
  }
  for (const TreeLayout::Added& added : layout.added) {
    std::string& list = children[added.parent];
    list.append(list.empty() ? "" : ",").append(added.name);
  }

  std::string text;
  const auto add_line = [&](std::string_view name, std::uint32_t level, std::uint32_t speed,
                            std::string_view nodes) {
    const std::string& below = children[name];
    text += fmt::format("SwitchName={} Level={} LinkSpeed={} Nodes={}{}{}\n", printable(name),
                        level, speed, nodes, below.empty() ? "" : " Switches=", printable(below));
  };
  const bool is_conf = cluster.loaded_topology_file()->format == TopologyFormat::conf;
  auto branch = layout.switches.begin();
  for (const Switch& written : topology.tree()->switches) {
    const bool is_as_written =
        written.nodes.is_given() && cluster.release.has(behaviour::lists_leaves_as_written);
    add_line(written.name.value, branch->level, written.link_speed.value_or(is_conf ? 1 : 0),
             is_as_written ? printable(written.nodes.text.value) : listed(branch->nodes, cluster));
    ++branch;
  }
  for (const auto& [name, parent, nodes, level] : layout.added) {
    add_line(name, level, 0, listed(nodes, cluster));
  }
  return text;
}

/// A ring's nodes keep their order.
std::string list_rings(const Cluster& cluster, const RingTopology& topology) {
  std::string text;
  for (const NodeGroup& ring : topology.rings) {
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

std::string list_toruses(const Cluster& cluster, const TorusTopology& topology) {
  auto placements = read_torus_placements(cluster);
  std::string text;
  for (std::size_t index = 0; index < topology.toruses.size(); ++index) {
    const NodeGroup& torus = topology.toruses[index];
    const std::string name = printable(torus.name.value);
    text += fmt::format("TorusName={} Dims={} Nodes={}\n", name,
                        fmt::join(topology.grids[index].dims, "x"),
                        listed(listed_nodes(cluster, torus.nodes), cluster));
    for (const auto& [dims, size, anchors] : placements[torus.span.begin]) {
      text += fmt::format("  TorusName={} PlacementDims={}({}) Anchors={}\n", name,
                          fmt::join(dims, "x"), size, anchors);
    }
  }
  return text;
}

/// Whether a `Topology=` on nodes adds to the members that the file gives, or may take from them.
bool nodes_place_themselves(const Cluster& cluster, const Topology& topology) {
  NodeSetUnion members;
  for (const auto& [name, nodes] : units_of(topology)) members.add(nodes->defined);
  const NodeSet written = members.result();
  const std::string own = fmt::format("{}:", topology.name.value);
  const auto is_own = [&own](std::string_view item) { return item.starts_with(own); };
  return std::ranges::any_of(cluster.node_kinds, [&](const NodeKind& kind) {
    const auto items = split(kind.entry.value("Topology"));
    return !items.empty() &&
           (std::ranges::any_of(items, is_own) || !(kind.nodes & written).empty());
  });
}

}  // namespace

std::string list_topology(const Cluster& cluster, const Topology& topology) {
  const bool has_positions =
      topology.kind() == TopologyKind::ring || topology.kind() == TopologyKind::torus3d;
  if (has_positions && nodes_place_themselves(cluster, topology)) {
    throw Error("slurmtopo does not follow the Topology= of nodes on a ring or a torus",
                "--format map shows the members that the file gives");
  }
  switch (topology.kind()) {
    case TopologyKind::block: return list_blocks(cluster, topology);
    case TopologyKind::tree: return list_switches(cluster, topology);
    case TopologyKind::ring: return list_rings(cluster, std::get<RingTopology>(topology.shape));
    case TopologyKind::torus3d:
      return list_toruses(cluster, std::get<TorusTopology>(topology.shape));
    default: return {};
  }
}

std::string name_of(const Aggregate& aggregate, const BlockTopology& topology) {
  std::vector<std::string_view> names;
  names.reserve(aggregate.count);
  for (const Block& block : std::span(topology.blocks).subspan(aggregate.first, aggregate.count)) {
    names.push_back(block.name.value);
  }
  return fold_in_order(names);
}

}  // namespace slurmtopo
