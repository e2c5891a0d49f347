#include "model/topology/self_placements.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string>
#include <unordered_map>

namespace slurmtopo {
namespace {

/// Takes the text up to the first colon, and that colon, off `rest`.
std::string_view take_to_colon(std::string_view& rest) {
  const std::string_view word = rest.substr(0, rest.find(':'));
  rest.remove_prefix(std::min(word.size() + 1, rest.size()));
  return word;
}

/// In C notation.
std::optional<std::uint64_t> parse_position(std::string_view text) {
  const std::string digits(text);
  char* end = nullptr;
  const std::uint64_t number = std::strtoull(digits.c_str(), &end, 0);
  return !digits.empty() && *end == '\0' ? std::optional(number) : std::nullopt;
}

/// One topology, as the nodes that placed themselves so far have left it.
class SelfPlacer {
 public:
  using Fault = std::optional<PlacementFault>;

  explicit SelfPlacer(const ResolvedTopology& topology) : topology_(&topology) {
    for (const WrittenUnit& unit : topology.written->units) {
      Place& place = places_[unit.name.value];
      place = {!unit.children.empty(), unit.nodes.defined.size(), unit.torus.dims,
               unit.torus.cells};
      for (const auto& [cell, node] : place.cells) seats_[node] = {&place, cell};
      if (topology.kind() != TopologyKind::ring) continue;
      for (const NodeId node : unit.nodes.defined) seats_[node] = {&place};
    }
  }

  [[nodiscard]] const ResolvedTopology* topology() const { return topology_; }

  Fault place(const NodeSet& nodes, const SelfPlacement& placement) {
    if (topology_->units.empty()) return std::nullopt;
    switch (topology_->kind()) {
      case TopologyKind::tree: return join_tree(placement.path(TopologyKind::tree));
      case TopologyKind::ring: return join_ring(nodes, placement.place);
      case TopologyKind::torus3d: return join_torus(nodes, placement.place);
      default: break;
    }
    if (places_.contains(placement.place)) return std::nullopt;
    return PlacementFault{Cause::unknown_unit, placement.place};
  }

 private:
  using Cause = PlacementFault::Cause;

  struct Place {
    bool has_children = false;
    std::size_t size = 0;
    TorusPoint dims{};
    std::map<TorusPoint, NodeId> cells;
  };
  struct Seat {
    Place* place = nullptr;
    TorusPoint cell{};
  };

  void seat(NodeId node, Seat taken) {
    Seat& held = seats_[node];
    if (held.place != nullptr) {
      --held.place->size;
      held.place->cells.erase(held.cell);
    }
    held = taken;
    ++held.place->size;
    held.place->cells[held.cell] = node;
  }

  Fault join_tree(const std::vector<std::string_view>& path) {
    Place* reached = nullptr;
    std::string_view last;
    for (const std::string_view name : path) {
      if (!places_.contains(name)) {
        if (reached == nullptr) return PlacementFault{Cause::unknown_unit, name};
        if (!reached->has_children && reached->size > 0) {
          return PlacementFault{Cause::child_of_leaf, last};
        }
        reached->has_children = true;
      }
      reached = &places_[name];
      last = name;
    }
    if (reached == nullptr) return PlacementFault{Cause::no_switch_named};
    if (reached->has_children) return PlacementFault{Cause::not_a_leaf, last};
    ++reached->size;
    return std::nullopt;
  }

  Fault join_ring(const NodeSet& nodes, std::string_view rest) {
    const std::string_view name = take_to_colon(rest);
    const std::uint64_t position = parse_position(rest).value_or(ring_positions);
    if (position >= ring_positions) return PlacementFault{Cause::no_ring_position, name};
    if (position > 0 && !places_.contains(name)) {
      return PlacementFault{Cause::new_ring_not_at_start, name};
    }
    Place& ring = places_[name];
    for (const NodeId node : nodes) {
      if (ring.size >= ring_positions && seats_[node].place != &ring) {
        return PlacementFault{Cause::full_ring, name};
      }
      seat(node, {&ring});
    }
    return std::nullopt;
  }

  Fault join_torus(const NodeSet& nodes, std::string_view rest) {
    const std::string_view name = take_to_colon(rest);
    if (!places_.contains(name)) return PlacementFault{Cause::unknown_unit, name};
    Place& torus = places_[name];
    TorusPoint cell{};
    for (std::size_t axis = 0; axis < cell.size(); ++axis) {
      const std::uint64_t length = torus.dims.at(axis);
      cell.at(axis) = parse_position(take_to_colon(rest)).value_or(length);
      if (cell.at(axis) >= length) return PlacementFault{Cause::no_torus_position, name};
    }
    for (const NodeId node : nodes) {
      if (const auto held = torus.cells.find(cell);
          held != torus.cells.end() && held->second != node) {
        return PlacementFault{Cause::position_taken, name, held->second};
      }
      seat(node, {&torus, cell});
    }
    return std::nullopt;
  }

  const ResolvedTopology* topology_;
  std::unordered_map<std::string_view, Place> places_;
  /// Only for rings and toruses, where a place can fill up.
  std::unordered_map<NodeId, Seat> seats_;
};

/// Slurm places the nodes in the order of their names, and one may build on an earlier one.
std::vector<const NodeKind*> self_placing_kinds(const Cluster& cluster) {
  std::vector<const NodeKind*> kinds;
  for (const NodeKind& kind : cluster.node_kinds) {
    if (!kind.nodes.empty() && kind.entry.find("Topology") != nullptr) kinds.push_back(&kind);
  }
  std::ranges::sort(kinds, natural_less,
                    [&](const NodeKind* kind) { return cluster.names[kind->nodes.front()]; });
  return kinds;
}

}  // namespace

std::vector<std::string_view> SelfPlacement::path(TopologyKind kind) const {
  if (kind == TopologyKind::tree) return split(place, ":");
  return {kind == TopologyKind::block ? place : place.substr(0, place.find(':'))};
}

std::string_view SelfPlacement::unit(TopologyKind kind) const {
  const std::vector<std::string_view> units = path(kind);
  return units.empty() ? std::string_view() : units.back();
}

std::vector<SelfPlacement> self_placements(std::string_view value) {
  std::vector<SelfPlacement> placements;
  for (const std::string_view item : split(value)) {
    std::string_view rest = item.substr(std::min(item.find_first_not_of(':'), item.size()));
    const std::string_view topology = take_to_colon(rest);
    placements.push_back({item, topology, rest});
  }
  return placements;
}

bool names_topology(std::string_view value, std::string_view name) {
  return std::ranges::count(self_placements(value), name, &SelfPlacement::topology) > 0;
}

std::vector<PlacementFault> placement_faults(const Cluster& cluster) {
  const std::vector<const NodeKind*> kinds = self_placing_kinds(cluster);
  if (kinds.empty()) return {};
  std::unordered_map<std::string_view, SelfPlacer> placers;
  for (const ResolvedTopology& topology : resolved_topologies(cluster)) {
    placers.try_emplace(topology.written->name.value, topology);
  }
  std::vector<PlacementFault> faults;
  for (const NodeKind* kind : kinds) {
    for (const SelfPlacement& placement : self_placements(kind->entry.value("Topology"))) {
      const auto placer = placers.find(placement.topology);
      if (placer == placers.end()) {
        if (placement.topology == "default" && !cluster.loads_topology_yaml()) continue;
        faults.push_back({.placement = placement, .nodes = kind});
      } else if (const auto fault = placer->second.place(kind->nodes, placement)) {
        faults.push_back(
            {fault->cause, fault->unit, fault->holder, placement, kind, placer->second.topology()});
      }
    }
  }
  return faults;
}

}  // namespace slurmtopo
