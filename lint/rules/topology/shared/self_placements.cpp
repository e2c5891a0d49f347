#include "lint/rules/topology/shared/self_placements.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "model/releases/topology.hpp"

namespace slurmtopo::lint {
namespace {

/// What stands before the first colon, and what after it.
std::pair<std::string_view, std::string_view> cut_at_colon(std::string_view text) {
  const std::size_t colon = std::min(text.find(':'), text.size());
  return {text.substr(0, colon), text.substr(std::min(colon + 1, text.size()))};
}

/// In C notation.
std::optional<std::uint64_t> parse_position(std::string_view text) {
  const std::string digits(text);
  char* end = nullptr;
  const std::uint64_t number = std::strtoull(digits.c_str(), &end, 0);
  return !digits.empty() && *end == '\0' ? std::optional(number) : std::nullopt;
}

}  // namespace

SelfPlacer::State::State(const CheckedTopology& topology) : checked(&topology) {
  const TreeTopology* tree = topology.topology->tree();
  const auto* toruses = std::get_if<TorusTopology>(&topology.topology->shape);
  for (std::size_t index = 0; index < topology.units.size(); ++index) {
    const auto& [name, nodes] = topology.units[index];
    Place& place = places[name.value];
    place.size = nodes->defined.size();
    place.has_children = tree != nullptr && !tree->switches[index].children.empty();
    if (toruses != nullptr) place.grid = toruses->grids[index];
    for (const auto& [cell, node] : place.grid.cells) seats[node] = {&place, cell};
    if (topology.kind() != TopologyKind::ring) continue;
    for (const NodeId node : nodes->defined) seats[node] = {&place};
  }
}

void SelfPlacer::State::seat(NodeId node, Seat taken) {
  Seat& seat = seats[node];
  if (seat.place != nullptr) {
    --seat.place->size;
    seat.place->grid.cells.erase(seat.cell);
  }
  seat = taken;
  ++seat.place->size;
  seat.place->grid.cells[seat.cell] = node;
}

SelfPlacer::SelfPlacer(const Cluster& cluster) : cluster_(&cluster) {
  for (const CheckedTopology& checked : checked_topologies(cluster)) {
    states_.try_emplace(checked.topology->name.value, checked);
  }
}

std::optional<Finding> SelfPlacer::place(const NodeSet& nodes, std::string_view item) {
  const auto [name, where] =
      cut_at_colon(item.substr(std::min(item.find_first_not_of(':'), item.size())));
  const auto found = states_.find(name);
  if (found == states_.end()) {
    if (name == "default" && !loads_topology_yaml(*cluster_)) return std::nullopt;
    return Finding{.message = fmt::format("there is no topology {}", quote(name)),
                   .help = help_for_topology_name(*cluster_, name)};
  }
  State& state = found->second;
  if (state.checked->units.empty()) return std::nullopt;
  switch (state.checked->kind()) {
    case TopologyKind::block: return join_block(state, where);
    case TopologyKind::tree: return join_tree(state, where);
    case TopologyKind::ring: return join_ring(state, nodes, where);
    default: return join_torus(state, nodes, where);
  }
}

Finding SelfPlacer::unknown_unit(const State& state, std::string_view name) {
  std::vector<std::string_view> names;
  if (++suggestions_ <= most_suggestions) {
    for (const TopologyUnit& unit : state.checked->units) names.push_back(unit.name.value);
  }
  const std::string_view noun = state.checked->noun();
  return {.message = fmt::format("there is no {} {}{}", noun, quote(name),
                                 of_topology(*cluster_, *state.checked->topology)),
          .help = did_you_mean(name, names, fmt::format("add the {} to the topology file", noun))};
}

std::optional<Finding> SelfPlacer::join_block(const State& state, std::string_view name) {
  if (state.places.contains(name)) return std::nullopt;
  Finding finding = unknown_unit(state, name);
  if (!cluster_->release.has(behaviour::unknown_block_of_node_is_fatal)) {
    finding.given_level = Level::error;
    finding.effect = "it takes them out of every block, and logs nothing";
  }
  return finding;
}

std::optional<Finding> SelfPlacer::join_tree(State& state, std::string_view path) {
  Place* place = nullptr;
  std::string_view last;
  for (const std::string_view name : split(path, ":")) {
    if (!state.places.contains(name)) {
      if (place == nullptr) return unknown_unit(state, name);
      if (!place->has_children && place->size > 0) {
        return Finding{
            .message = fmt::format("switch {} has nodes, so it can get no child", quote(last)),
            .help = "begin the path at the parent of that switch"};
      }
      place->has_children = true;
    }
    place = &state.places[name];
    last = name;
  }
  if (place == nullptr) {
    return Finding{.message = "no switch is named",
                   .given_level = Level::error,
                   .effect = "it takes them out of the tree",
                   .help = "write Topology=NAME:SWITCH"};
  }
  if (place->has_children) {
    return Finding{.message = fmt::format("switch {} is not a leaf", quote(last)),
                   .help = "name a leaf, or add a new one to the path, as in NAME:PARENT:NEW"};
  }
  ++place->size;
  return std::nullopt;
}

std::optional<Finding> SelfPlacer::join_ring(State& state, const NodeSet& nodes,
                                             std::string_view where) {
  const auto [name, digits] = cut_at_colon(where);
  const auto position = parse_position(digits);
  if (!position || *position >= ring_positions) {
    return Finding{.message = fmt::format("{} is no position on a ring", quote(where)),
                   .help = fmt::format("write NAME:RING:POSITION, below {}", ring_positions)};
  }
  if (*position > 0 && !state.places.contains(name)) {
    return Finding{.message = fmt::format("there is no ring {}", quote(name)),
                   .help = "the first node of a new ring needs position 0"};
  }
  Place& ring = state.places[name];
  for (const NodeId node : nodes) {
    if (ring.size >= ring_positions && state.seats[node].place != &ring) {
      return Finding{.message = fmt::format("ring {} is full", quote(name)),
                     .help = fmt::format("a ring holds {} nodes", ring_positions)};
    }
    state.seat(node, {&ring});
  }
  return std::nullopt;
}

std::optional<Finding> SelfPlacer::join_torus(State& state, const NodeSet& nodes,
                                              std::string_view where) {
  auto [name, rest] = cut_at_colon(where);
  const auto found = state.places.find(name);
  if (found == state.places.end()) return unknown_unit(state, name);
  TorusGrid& grid = found->second.grid;
  TorusPoint cell{};
  for (std::size_t axis = 0; axis < cell.size(); ++axis) {
    const auto [digits, later] = cut_at_colon(rest);
    cell.at(axis) = parse_position(digits).value_or(grid.dims.at(axis));
    rest = later;
    if (cell.at(axis) < grid.dims.at(axis)) continue;
    return Finding{.message = fmt::format("{} is no position in the torus", quote(where)),
                   .help = fmt::format("write NAME:TORUS:X:Y:Z, from 0; the torus is {}",
                                       fmt::join(grid.dims, "x"))};
  }
  for (const NodeId node : nodes) {
    if (const auto held = grid.cells.find(cell); held != grid.cells.end() && held->second != node) {
      return Finding{.message = fmt::format("{} is at {} already",
                                            printable(cluster_->names[held->second]), quote(where)),
                     .help = "give each node a position of its own"};
    }
    state.seat(node, {&found->second, cell});
  }
  return std::nullopt;
}

}  // namespace slurmtopo::lint
