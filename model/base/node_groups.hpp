#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "model/base/node_set.hpp"

namespace slurmtopo {

/// Sorts nodes into groups by their traits, at the cost of one step for each trait of a node.
class NodeGroups {
 public:
  explicit NodeGroups(NodeId count) : group_of_(count) {}

  /// Nodes stay together as long as they are given the same traits in the same order.
  void give(NodeId node, std::uint64_t trait) {
    const Step step{group_of_[node], trait};
    if (last_step_ != step) {
      last_step_ = step;
      last_group_ = steps_.try_emplace(step, steps_.size() + 1).first->second;
    }
    group_of_[node] = last_group_;
  }

  /// In the order of their first nodes.
  [[nodiscard]] std::vector<NodeSet> result() const;

 private:
  using Step = std::pair<std::size_t, std::uint64_t>;

  std::vector<std::size_t> group_of_;
  std::map<Step, std::size_t> steps_;
  /// Neighbours mostly take the same step.
  std::optional<Step> last_step_;
  std::size_t last_group_ = 0;
};

}  // namespace slurmtopo
