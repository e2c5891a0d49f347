#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "model/cluster/cluster.hpp"

namespace slurmtopo {

/// The least and the most `NodeKind::job_memory` of some nodes, and the first node that has each.
struct MemoryRange {
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t most = 0;
  NodeId smallest = std::numeric_limits<NodeId>::max();
  NodeId largest = std::numeric_limits<NodeId>::max();

  void add(const MemoryRange& other);
};

/// For `Cluster::derived`. Sites that paste `slurmd -C` have another RealMemory on every line, and
/// this spares each of their partitions a look at every node.
class MemoryIndex {
 public:
  explicit MemoryIndex(const Cluster& cluster);

  /// Of at least one defined node.
  [[nodiscard]] MemoryRange of(NodeSet::Run nodes) const;

 private:
  /// The first nodes of the stretches that have one size.
  std::vector<NodeId> starts_;
  /// A segment tree, whose second half are the stretches.
  std::vector<MemoryRange> ranges_;
};

}  // namespace slurmtopo
