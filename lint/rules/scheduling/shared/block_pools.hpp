#pragma once

#include <functional>
#include <string>

#include "lint/rules/topology/shared/topologies.hpp"
#include "model/jobs/capacity.hpp"
#include "model/jobs/placement.hpp"

namespace slurmtopo::lint {

/// Nodes whose jobs are placed in blocks: those of a group of partitions or, without slurm.conf,
/// of a whole topology.
struct BlockPool {
  const ResolvedTopology* blocks = nullptr;
  /// Null without slurm.conf.
  const PartitionGroup* group = nullptr;
  Placement placement;

  /// "partition 'gpu'", or "the topology".
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::uint32_t ceiling() const { return size_ceiling(placement, *blocks); }
  [[nodiscard]] NodeSet stranded() const { return stranded_by_top_level(placement, *blocks); }
};

/// Calls `visit` for each one whose blocks the controller loads as they are written.
void for_each_block_pool(const Cluster& cluster,
                         const std::function<void(const BlockPool&)>& visit);

}  // namespace slurmtopo::lint
