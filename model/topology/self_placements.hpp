#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/topology/resolved.hpp"

namespace slurmtopo {

inline constexpr std::size_t ring_positions = 16;

/// One item of a node's `Topology=NAME:PLACE,...`.
struct SelfPlacement {
  /// All of it, as written.
  std::string_view text;
  std::string_view topology;
  /// A block, a path of switches, or a ring or a torus with a position.
  std::string_view place;

  /// The units that it names in a topology of this kind, from the top down.
  [[nodiscard]] std::vector<std::string_view> path(TopologyKind kind) const;
  /// The last of them; empty if there is none.
  [[nodiscard]] std::string_view unit(TopologyKind kind) const;
};

/// Follows `topology_g_add_rm_node` in interfaces/topology.c.
std::vector<SelfPlacement> self_placements(std::string_view value);
/// Whether a node's `Topology=` has an item for the topology of this name.
bool names_topology(std::string_view value, std::string_view name);

/// Why the controller cannot put some nodes where their `Topology=` says.
struct PlacementFault {
  enum class Cause : std::uint8_t {
    unknown_topology,
    unknown_unit,
    no_switch_named,
    child_of_leaf,
    not_a_leaf,
    no_ring_position,
    new_ring_not_at_start,
    full_ring,
    no_torus_position,
    position_taken,
  };

  Cause cause = Cause::unknown_topology;
  /// The name of the unit at fault, where there is one.
  std::string_view unit;
  /// The node that has the position.
  NodeId holder = 0;
  SelfPlacement placement;
  const NodeKind* nodes = nullptr;
  /// Null if it is unknown.
  const ResolvedTopology* topology = nullptr;
};

/// Plays through the `Topology=` of all nodes as the controller does at its start. Follows
/// `topology_p_add_rm_node` of each plugin in plugins/topology/.
std::vector<PlacementFault> placement_faults(const Cluster& cluster);

}  // namespace slurmtopo
