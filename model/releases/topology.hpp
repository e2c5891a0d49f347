#pragma once

#include "model/release.hpp"

/// How releases differ in loading a topology.
namespace slurmtopo::behaviour {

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

}  // namespace slurmtopo::behaviour
