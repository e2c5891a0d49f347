#pragma once

#include "model/releases/release.hpp"

/// How releases differ in loading a topology.
namespace slurmtopo::behaviour {

inline constexpr Behaviour hypercube_plugin{.until = {23, 11}};
inline constexpr Behaviour block_plugin{.since = {23, 11}};
inline constexpr Behaviour block_sizes_key{.since = {24, 5}};
/// A block with fewer defined nodes than the base size, or none, stops the controller.
inline constexpr Behaviour short_block_is_fatal{.until = {25, 5}};
inline constexpr Behaviour topology_yaml{.since = {25, 5}};
/// `Topology=` on nodes and partitions.
inline constexpr Behaviour named_topologies{.since = {25, 5}};
inline constexpr Behaviour ring_and_torus_plugins{.since = {26, 5}};
/// `flat:` takes a mapping of options as well as a boolean.
inline constexpr Behaviour flat_topology_options{.since = {26, 5}};
/// A topology with no block or switch stops the controller.
inline constexpr Behaviour empty_topology_is_fatal{.since = {25, 11}};
/// Earlier, every block must have as many defined nodes as the first.
inline constexpr Behaviour spare_nodes_in_blocks{.since = {24, 5}};
/// Earlier, a size of 0 ends the list, and blocks with no defined node at all load.
inline constexpr Behaviour zero_block_size_is_fatal{.since = {24, 5, 4}};
/// Earlier, the sizes of a topology.yaml that do not fit are passed over.
inline constexpr Behaviour yaml_block_sizes_are_checked{.since = {26, 5, 3}};
/// The names of the blocks in an aggregate are read as a hostlist.
inline constexpr Behaviour block_names_are_folded{.since = {24, 11}};
/// A node's `Topology=` that names no block stops the controller. Earlier, the node is in none.
inline constexpr Behaviour unknown_block_of_node_is_fatal{.since = {25, 11}};
inline constexpr Behaviour long_switch_name_is_fatal{.since = {24, 11}};
inline constexpr Behaviour childless_switch_is_fatal{.until = {25, 5}};
/// Such a topology loads, but the controller crashes as soon as anything consults it.
inline constexpr Behaviour empty_topology_crashes{.since = {25, 5}, .until = {25, 11}};
/// Earlier, a tree with no switch is passed over.
inline constexpr Behaviour empty_tree_takes_no_job{.since = {24, 5}};
/// `block{b1}` and its kin in the default topology's own lists crash the controller.
inline constexpr Behaviour topology_cannot_consult_itself{.since = {25, 5}};
/// Any YAML scalar, even a quoted one, that looks like null, a number or a boolean becomes one.
inline constexpr Behaviour yaml_types_are_guessed{.until = {26, 5}};
inline constexpr Behaviour node_leaves_unnamed_topologies{.since = {25, 11, 3}};
/// Tasks are ranked by block. Earlier, by the order of the nodes.
inline constexpr Behaviour ranks_follow_topology{.since = {26, 5}};
inline constexpr Behaviour imex_plugin{.since = {24, 5}};

/// The words of `TopologyParam`.
inline constexpr Behaviour switch_as_node_rank{.since = {23, 2}};
inline constexpr Behaviour routing_by_topology_param{.since = {23, 11}};
inline constexpr Behaviour topo_max_size_unroll{.since = {24, 11}};
inline constexpr Behaviour block_as_node_rank{.since = {25, 11}};
/// Earlier, `RouteTree` sends to each node of a parentless leaf on its own.
inline constexpr Behaviour routes_through_parentless_leaves{.since = {26, 5, 2}};

}  // namespace slurmtopo::behaviour
