#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "model/jobs/selection/block_reach.hpp"
#include "model/jobs/selection/selector.hpp"
#include "model/topology/unit_index.hpp"

namespace slurmtopo::selection {

/// Blocks in a row that are alike, or such aligned runs of blocks. A partition of a thousand racks
/// is usually a few rows, so hundreds of partitions stay cheap.
struct BlockRow {
  /// Counted in blocks, or in runs.
  std::uint32_t first = 0;
  std::uint32_t count = 1;
  /// From here on, of each one.
  std::uint32_t nodes = 0;
  /// Its blocks that have a node.
  std::uint32_t racks = 1;
  /// The lowest weight, and how many nodes have it.
  std::uint32_t weight = 0;
  std::uint32_t lightest = 0;
};

/// For nodes that weigh the same.
std::vector<BlockRow> rows_of(std::span<const UnitRow> racks);
std::vector<BlockRow> rows_of(const Cluster& cluster, std::span<const UnitNodes> racks);
std::vector<BlockRow> in_aligned_runs(std::span<const BlockRow> blocks, std::uint32_t length);

/// What the counts of nodes alone say about the jobs of one reach: bounds on the result of
/// `eval_nodes_block` in plugins/topology/block/eval_nodes_block.c.
struct Room {
  /// No larger job starts.
  std::uint32_t most = 0;
  /// Every job up to this size starts. Between the two, it takes a `BlockSearch` to tell.
  std::uint32_t sure = 0;
};

/// The room at one window and group, for any number of groups that a job may touch.
class Rooms {
 public:
  Rooms(const ResolvedTopology& layout, std::span<const BlockRow> blocks, const Reach& reach);

  [[nodiscard]] Room in(std::uint32_t groups) const;
  /// Every job that may touch no more groups than this is sure to start. Not always the most such.
  [[nodiscard]] std::uint32_t sure_groups() const { return sure_groups_; }

 private:
  /// Sums of the largest values of a list that has long runs of equal ones.
  class LargestSums {
   public:
    /// Each value, and how often it occurs.
    explicit LargestSums(std::vector<std::pair<std::uint64_t, std::uint32_t>> runs);
    [[nodiscard]] std::uint32_t size() const { return runs_.back().end; }
    [[nodiscard]] std::uint64_t of(std::uint32_t count) const;

   private:
    struct Run {
      std::uint32_t end = 0;
      std::uint64_t value = 0;
      /// Of all values up to `end`.
      std::uint64_t sum = 0;
    };
    std::vector<Run> runs_;
  };

  struct Window {
    LargestSums counted;
    LargestSums shortfalls;
    std::uint32_t nodes = 0;
    std::uint32_t before_stall = 0;
    bool is_weighted = false;
    bool may_stall = false;
  };

  [[nodiscard]] Room in_window(const Window& window, std::uint32_t groups) const;

  /// The nodes of a full group.
  std::uint64_t full_;
  std::vector<Window> windows_;
  std::uint32_t sure_groups_ = 0;
};

}  // namespace slurmtopo::selection
