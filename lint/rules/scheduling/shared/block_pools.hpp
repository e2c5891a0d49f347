#pragma once

#include <functional>
#include <string>

#include "lint/rules/topology/shared/topologies.hpp"
#include "model/jobs/placement.hpp"
#include "model/topology/layout.hpp"

namespace slurmtopo::lint {

/// Nodes whose jobs are placed in blocks: those of a group of partitions or, without slurm.conf,
/// of a whole topology.
struct BlockPool {
  const Topology* topology = nullptr;
  const BlockLayout* layout = nullptr;
  /// Null without slurm.conf.
  const PartitionGroup* group = nullptr;
  Placement placement;

  /// "partition 'gpu'", or "the topology".
  [[nodiscard]] std::string name() const;
  /// The largest job that the partition's limits and its nodes in blocks allow.
  [[nodiscard]] std::uint32_t ceiling() const;
  /// Its nodes in the blocks after the last whole aggregate of the top level, where that costs
  /// it job sizes.
  [[nodiscard]] NodeSet stranded() const;
};

/// Calls `visit` for each one whose blocks the controller loads as they are written.
void for_each_block_pool(const Cluster& cluster,
                         const std::function<void(const BlockPool&)>& visit);

}  // namespace slurmtopo::lint
