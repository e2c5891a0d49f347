#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "lint/rules/topology/shared/topologies.hpp"

namespace slurmtopo::lint {

/// Plays through the `Topology=` of nodes as the controller does at its start.
class SelfPlacer {
 public:
  explicit SelfPlacer(const Cluster& cluster);

  /// Takes one item, such as "racks:rack1". If it fails, the message says why without naming
  /// the nodes.
  std::optional<Finding> place(const NodeSet& nodes, std::string_view item);

 private:
  /// A block, switch, ring or torus, as the earlier nodes have left it.
  struct Place {
    bool has_children = false;
    std::size_t size = 0;
    TorusGrid grid;
  };
  struct Seat {
    Place* place = nullptr;
    TorusPoint cell{};
  };
  struct State {
    const CheckedTopology* checked = nullptr;
    std::unordered_map<std::string_view, Place> places;
    /// Only for rings and toruses, where a place can fill up.
    std::unordered_map<NodeId, Seat> seats;

    explicit State(const CheckedTopology& topology);
    void seat(NodeId node, Seat taken);
  };

  [[nodiscard]] Finding unknown_unit(const State& state, std::string_view name);
  std::optional<Finding> join_block(const State& state, std::string_view name);
  std::optional<Finding> join_tree(State& state, std::string_view path);
  static std::optional<Finding> join_ring(State& state, const NodeSet& nodes,
                                          std::string_view where);
  std::optional<Finding> join_torus(State& state, const NodeSet& nodes, std::string_view where);

  const Cluster* cluster_;
  std::unordered_map<std::string_view, State> states_;
  std::size_t suggestions_ = 0;
};

}  // namespace slurmtopo::lint
