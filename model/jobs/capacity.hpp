#pragma once

#include <cstdint>
#include <vector>

#include "model/jobs/placement.hpp"
#include "model/topology/resolved.hpp"

namespace slurmtopo {

/// What jobs with one `--segment` size make of a partition.
struct SegmentUse {
  std::uint32_t segment = 0;
  std::uint32_t usable = 0;
  /// The available nodes that such jobs leave idle.
  std::uint32_t stranded = 0;
  /// It is the largest power of two, as jobs' sizes are, that still fits a rack with two nodes
  /// down (one, in a small rack), and that now uses more than half of the available nodes.
  bool is_recommended = false;
};

/// Under blocks: each size that the release and `MaxNodes` allow, up to the base size, and
/// then some above it. Of large blocks, only their divisors and powers of two.
std::vector<SegmentUse> segment_uses(const Cluster& cluster, const Partition& partition,
                                     const Placement& placement);

/// The largest job that the partition's limits and its nodes in blocks allow.
std::uint32_t size_ceiling(const Placement& placement, const ResolvedTopology& blocks);

/// The nodes in the blocks after the last whole aggregate of the top level, where that costs job
/// sizes. Follows `eval_nodes_block` in plugins/topology/block/eval_nodes_block.c.
NodeSet stranded_by_top_level(const Placement& placement, const ResolvedTopology& blocks);

}  // namespace slurmtopo
