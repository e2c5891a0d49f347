#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/jobs/selection/block_reach.hpp"

namespace slurmtopo::selection {

/// A block during a search.
struct FreeRack {
  std::uint32_t unit = 0;
  /// Lightest first.
  std::vector<NodeId> free;
};

enum class Failure : std::uint8_t {
  none,
  /// No window has room.
  no_room,
  /// The lighter nodes, which Slurm takes first, lie in more groups than the job may touch.
  light_nodes_scattered,
  /// The groups that Slurm began with have too few nodes, and it may touch no more.
  groups_used_up,
  /// It came to a block with nothing to offer in a group that it had begun.
  stalled,
};

struct Pick {
  Failure failure = Failure::none;
  /// For each rack of the window, how many of its first nodes are taken; so far, if it failed.
  std::vector<std::uint32_t> taken;
};

/// One attempt to take `size` nodes from a window, in the order of `eval_nodes_block` and
/// `_choose_best_bblock` in plugins/topology/block/eval_nodes_block.c.
Pick pick_nodes(const Cluster& cluster, const ResolvedTopology& layout,
                std::span<const FreeRack> window, std::uint32_t size);

}  // namespace slurmtopo::selection
