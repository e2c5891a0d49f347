#pragma once

#include <map>
#include <string_view>

#include "model/cluster/cluster.hpp"

namespace slurmtopo {

/// The nodes of each feature, through `Cluster::derived`.
struct FeatureIndex {
  explicit FeatureIndex(const Cluster& cluster);

  /// Null if no node has it. Case matters, as in Slurm.
  [[nodiscard]] const NodeSet* find(std::string_view feature) const;

  std::map<std::string_view, NodeSet> nodes;
};

}  // namespace slurmtopo
