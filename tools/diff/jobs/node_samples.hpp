#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "model/cluster/cluster.hpp"

namespace slurmtopo::plan {

/// A node of the old config that stands for all that change as it does.
struct NodeSample {
  NodeId node = 0;
  /// Whether it gives jobs other processors, GRES or disk than it did, or less memory.
  bool has_changed = false;
};

struct NodeSamples {
  /// Those that have changed come first.
  std::vector<NodeSample> nodes;
  /// Some of the features that nodes lose, each with such a node.
  std::map<std::string_view, NodeId> lost_features;
};

/// What becomes of each node of one config in another. Both must outlive it.
class NodeFates {
 public:
  NodeFates(const Cluster& old, const Cluster& now);

  /// The same node in the new config.
  [[nodiscard]] std::optional<NodeId> twin_of(NodeId node) const { return twins_[node]; }
  /// A few of `old_nodes`: of each sort, those with the least and the most memory. The ones that
  /// are not among `new_nodes` are sorts of their own.
  [[nodiscard]] NodeSamples sample(const NodeSet& old_nodes, const NodeSet& new_nodes) const;

 private:
  struct Fate {
    std::size_t sort = 0;
    bool has_changed = false;
    std::vector<std::string_view> lost_features;
  };

  const Cluster* old_;
  std::vector<std::optional<NodeId>> twins_;
  std::vector<Fate> fates_;
  std::vector<std::uint32_t> fate_of_node_;
};

}  // namespace slurmtopo::plan
