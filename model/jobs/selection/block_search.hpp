#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include "model/jobs/selection/block_pick.hpp"
#include "model/jobs/selection/selector.hpp"
#include "model/topology/unit_index.hpp"

namespace slurmtopo::selection {

struct TakenNode {
  std::uint32_t unit = 0;
  NodeId node = 0;
  auto operator<=>(const TakenNode&) const = default;
};

/// Follows `eval_nodes_block` in plugins/topology/block/eval_nodes_block.c, with the retries of
/// `common_topo_choose_nodes` in ../common/common_topo.c. That can take quadratic time, so
/// all the questions to one search share a limit on the nodes that it looks at.
class BlockSearch {
 public:
  struct Result {
    Outcome outcome = Outcome::unknown;
    /// Of the first attempt.
    Failure failure = Failure::none;
    std::vector<UnitNodes> split;
  };

  BlockSearch(const Pool& pool, std::span<const UnitNodes> racks, std::int64_t effort);

  /// A job without segments is one segment.
  Result place(std::uint32_t segment, std::uint32_t count);
  /// How many segments, up to `most`, the first attempt places.
  std::uint32_t count_segments(std::uint32_t segment, std::uint32_t most);

 private:
  struct Attempt {
    Failure failure = Failure::none;
    std::uint32_t segments = 0;
    std::vector<TakenNode> taken;
  };
  struct Retries {
    std::uint32_t count = 0;
    /// How many nodes may still be set aside.
    std::uint32_t spare = 0;
    std::set<NodeId> ever_taken;
  };

  Attempt attempt(std::vector<FreeRack> racks, std::uint32_t segment, std::uint32_t count);
  [[nodiscard]] bool is_spent() const { return effort_ <= 0; }
  [[nodiscard]] bool may_retry(const Retries& retries) const;
  /// The nodes that Slurm does without from the next attempt on.
  std::vector<NodeId> set_aside(const Attempt& failed, const std::vector<FreeRack>& racks,
                                Retries& retries) const;

  const Pool* pool_;
  std::vector<FreeRack> racks_;
  std::int64_t effort_;
};

}  // namespace slurmtopo::selection
