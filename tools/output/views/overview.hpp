#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/topology/resolved.hpp"
#include "tools/output/views/node_states.hpp"

/// Pictures and tables of a topology, and of what fits on it.
namespace slurmtopo::views {

/// A rack's number of nodes against the usual one.
enum class Fill : std::uint8_t { full, short_of_nodes, spare, empty };
Fill fill_of(std::uint32_t size, std::uint32_t usual);
/// "full", "short", "spare" or "empty".
std::string_view to_string(Fill fill);

/// A unit of the topology or an aggregate, with what a picture shows of it.
struct Unit : ResolvedUnit {
  /// Only racks have one.
  std::optional<Fill> fill;
  /// Its part of `Overview::marked`.
  NodeSet marked;
  /// Only racks have them, and only where a controller was asked.
  std::optional<ActivityCounts> activity;
};

/// A topology of any kind as racks and the units above them, which is all that a view needs.
struct Overview {
  /// A tree with a cycle is an `Error`.
  Overview(const Cluster& of_cluster, const Topology& of_topology, std::optional<NodeSet> to_mark,
           const NodeStates& states);

  const Cluster* cluster;
  const ResolvedTopology* topology;
  /// In the order of the file, and then any added switches or aggregates.
  std::vector<Unit> units;
  std::vector<std::uint32_t> racks;
  /// The base block size, else the size of most racks; 0 if there is no such size.
  std::uint32_t usual_size = 0;
  /// The defined nodes that no rack holds.
  NodeSet outside;
  /// The nodes of a hostlist, such as a job's.
  std::optional<NodeSet> marked;
  bool is_live = false;

  /// "3 blocks", "1 leaf switch".
  [[nodiscard]] std::string count_racks(std::uint64_t count) const;
  /// "178 nodes in 10 blocks of 18: 2 short".
  [[nodiscard]] std::string headline() const;
  /// The lowest unit that holds all the marked nodes, or null.
  [[nodiscard]] const Unit* around_marked() const;
};

/// Racks with the same parents and counts, or one unit of any level.
struct Bundle {
  /// The first of them.
  const Unit* unit = nullptr;
  std::uint32_t count = 1;
  std::string label;
};

/// For each unit, the bundle that it is the first of, or one with a count of 0. Racks are bundled
/// only in a topology that has too many to take in one by one.
std::vector<Bundle> bundle_units(const Overview& overview);

/// "18 nodes", "17 nodes, short".
std::string describe_size(const Unit& unit);
/// The same with what the nodes do, or "32 x 18 nodes, 4 marked".
std::string describe(const Bundle& bundle);
/// In SVG and Graphviz.
std::string_view colour_of(const Unit& unit);

inline constexpr std::size_t most_racks_in_detail = 40;

}  // namespace slurmtopo::views
