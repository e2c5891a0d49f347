#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "model/cluster/cluster.hpp"

namespace slurmtopo {

/// The defined nodes of a list; where those are not all known, every name that it gives.
NodeSet listed_nodes(const Cluster& cluster, const NodeList& list);

/// A block topology as the controller holds it.
struct BlockLayout {
  /// For each block, the nodes that count: the defined ones, after any `Topology=` on nodes.
  /// Where the defined nodes are not all known, every name that the file gives.
  std::vector<NodeSet> members;
  NodeSet covered;
  /// The nodes whose `Topology=` names a block that the file gives them too. They stay in it, but
  /// Slurm uses blocks only for a job that could also run on some other node of a block.
  NodeSet placed_twice;
  /// The first of the sizes, else the size of the file's first block that has nodes; else 0.
  std::uint32_t base_size = 0;
  /// Each level in base blocks, ascending from 1.
  std::vector<std::uint32_t> levels;
};

/// A tree as the controller holds it. Indexes are those of `TreeTopology::switches`.
struct TreeLayout {
  struct Branch {
    std::vector<std::uint32_t> children;
    std::vector<std::uint32_t> parents;
    /// Every node at or below the switch.
    NodeSet nodes;
    /// 0 for a leaf.
    std::uint32_t level = 0;
    /// Those of its nodes that hang on it, or on `added` switches below it.
    NodeSet own;

    [[nodiscard]] bool is_rack() const { return children.empty() || !own.empty(); }
  };
  /// A switch that only the paths in nodes' `Topology=` name.
  struct Added {
    std::string_view name;
    std::string_view parent;
    NodeSet nodes;
    std::uint32_t level = 0;
  };

  std::vector<Branch> switches;
  std::vector<Added> added;
  /// The switches that have no parent.
  std::vector<std::uint32_t> roots;
  /// The switches on or above a cycle; their nodes and levels mean nothing.
  std::vector<std::uint32_t> unresolved;
  /// The first switch of each name.
  std::unordered_map<std::string_view, std::uint32_t> index_of;
  NodeSet covered;
};

/// A run of blocks that Slurm lists as one.
struct Aggregate {
  std::uint32_t first = 0;
  /// The last one of a level may have fewer blocks than the level.
  std::uint32_t count = 0;
  std::uint32_t level = 0;
  /// Slurm's `BlockIndex`.
  std::uint32_t index = 0;
};
/// By level, and then by place.
std::vector<Aggregate> aggregates_of(const BlockLayout& layout);
NodeSet nodes_of(const Aggregate& aggregate, const BlockLayout& layout);

/// Both are built once for each topology of the cluster, which must be of that kind.
const BlockLayout& block_layout(const Cluster& cluster, const Topology& topology);
const TreeLayout& tree_layout(const Cluster& cluster, const Topology& topology);

/// One item of a node's `Topology=NAME:UNIT,...`. For a tree the unit is the last of a path.
struct SelfPlacement {
  std::string_view topology;
  std::string_view unit;
};
std::vector<SelfPlacement> self_placements(std::string_view value);

}  // namespace slurmtopo
