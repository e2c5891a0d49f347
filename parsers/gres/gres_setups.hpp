#pragma once

#include <unordered_map>
#include <vector>

#include "model/cluster/cluster.hpp"
#include "model/gpu/gres_conf.hpp"

namespace slurmtopo {

/// gres.conf joined with slurm.conf node by node, through `Cluster::derived`. Nodes that are alike
/// share a setup, also where each has lines of its own.
struct GresSetups {
  explicit GresSetups(const Cluster& cluster);

  /// Empty if neither file has any GRES. Undefined nodes have one only where they may exist.
  std::vector<GresSetup> all;
  /// What the setups point into.
  std::unordered_map<const Record*, GresLine> lines;
};

}  // namespace slurmtopo
