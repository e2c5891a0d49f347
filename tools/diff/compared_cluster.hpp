#pragma once

#include <map>
#include <vector>

#include "model/cluster/cluster.hpp"

namespace slurmtopo::plan {

/// A cluster whose nodes are also known by their indexes in names that both sides share.
class ComparedCluster {
 public:
  /// Adds the cluster's names to `shared`.
  ComparedCluster(const Cluster& cluster, NodeNames& shared);

  [[nodiscard]] const Cluster& cluster() const { return *cluster_; }
  [[nodiscard]] NodeId shared(NodeId node) const { return shared_[node]; }
  [[nodiscard]] NodeSet shared(const NodeSet& nodes) const;

 private:
  const Cluster* cluster_;
  std::vector<NodeId> shared_;
  /// For each node, the end of the run of nodes whose shared indexes count up from its own.
  std::vector<NodeId> run_end_;
  /// Thousands of partitions may have the same long list.
  mutable std::map<NodeSet, NodeSet> large_sets_;
};

}  // namespace slurmtopo::plan
