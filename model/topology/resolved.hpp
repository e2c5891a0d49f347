#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/name_map.hpp"
#include "model/cluster/cluster.hpp"
#include "model/topology/unit_index.hpp"

namespace slurmtopo {

/// A block, switch, ring or torus as the controller holds it.
struct ResolvedUnit {
  std::string name;
  /// The `listed_nodes` at or below it, after the `Topology=` of nodes. On a ring or a torus, only
  /// what the file says.
  NodeSet nodes;
  /// Those of its nodes that hang on it, or on `added` switches below it.
  NodeSet own;
  /// 0 for a block or a leaf.
  std::uint32_t level = 0;
  std::vector<std::uint32_t> children;
  std::vector<std::uint32_t> parents;
};

/// A topology of any kind as the controller holds it. Follows `block_record_validate` and
/// `switch_record_validate`, in plugins/topology/block/block_record.c and tree/switch_record.c.
struct ResolvedTopology {
  const Topology* written = nullptr;
  /// One for each of `written->units`.
  std::vector<ResolvedUnit> units;
  /// The switches that only nodes' `Topology=` name. They are numbered on from `units`, and are
  /// not among their parent's children.
  std::vector<ResolvedUnit> added;
  /// The first of `units` with each name.
  NameMap<std::uint32_t> index_of;
  /// The units that have no parent.
  std::vector<std::uint32_t> roots;
  /// The switches on or above a cycle; their nodes and levels mean nothing.
  std::vector<std::uint32_t> unresolved;
  /// By each unit's own nodes.
  UnitIndex racks;
  /// By the nodes below each root of a tree.
  UnitIndex fabrics;

  /// The nodes that end up in some unit.
  NodeSet covered;
  /// The nodes that the file or their `Topology=` assign to it, even to a unit that it lacks.
  NodeSet assigned;
  /// The nodes whose `Topology=` names a block that the file gives them too. They stay in it, but
  /// Slurm uses blocks only for a job that could also run on some other node of a block.
  NodeSet placed_twice;

  /// The first of the block sizes, else the size of the file's first block that has nodes; else 0.
  std::uint32_t base_size = 0;
  /// Each level in base blocks, ascending from 1. Empty for other kinds than block.
  std::vector<std::uint32_t> levels;

  /// The first topology, which places the jobs of a partition that names none.
  bool is_default = false;
  /// The members of each unit are known, though Slurm may ignore a misspelt key.
  bool is_readable = false;
  /// It has units, nothing is ignored, and a tree's switches fit together.
  bool is_whole = false;

  [[nodiscard]] TopologyKind kind() const { return written->kind; }
  [[nodiscard]] std::string_view noun() const { return unit_noun(kind()); }
};

/// The topologies that the release loads and has a plugin for, the default first.
std::span<const ResolvedTopology> resolved_topologies(const Cluster& cluster);
/// Any topology of the cluster, loaded or not. Each is worked out once.
const ResolvedTopology& resolve(const Cluster& cluster, const Topology& topology);

/// The defined nodes of a list; where those are not all known, every name that it gives.
NodeSet listed_nodes(const Cluster& cluster, const NodeList& list);
/// Whether the release ships the plugin for this kind of topology.
bool has_topology_plugin(const Release& release, TopologyKind kind);
/// Whether the loaded file is one that Slurm refuses, or that could not all be read.
bool is_topology_file_broken(const Cluster& cluster);

}  // namespace slurmtopo
