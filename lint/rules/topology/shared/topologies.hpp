#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lint/engine/rule.hpp"
#include "model/topology/resolved.hpp"

namespace slurmtopo::lint {

/// A suggestion compares a name with every unit, so only the first findings get one.
inline constexpr std::size_t most_suggestions = 20;

/// " of topology 'racks'" where there are several, to follow a noun.
std::string of_topology(const Cluster& cluster, const Topology& topology);
/// The start of a file, for a finding about all of it.
Span top_of(const Cluster& cluster, FileId file);

/// False for a pasted slurm.conf with no topology.yaml beside it, or if that file is broken.
bool knows_topology_names(const Cluster& cluster);
/// What `Topology=` may name.
std::vector<std::string_view> topology_names(const Cluster& cluster);
std::string help_for_topology_name(const Cluster& cluster, std::string_view unknown);

/// Reports each unit of this kind of topology that has the name of an earlier one.
void report_duplicate_units(const Cluster& cluster, TopologyKind kind, std::string_view help,
                            Report& report);

/// Partitions with one topology and one `Nodes=`: a site may have thousands.
struct PartitionGroup {
  const ResolvedTopology* resolved = nullptr;
  /// The one that allows the largest jobs comes first.
  std::vector<const Partition*> partitions;

  [[nodiscard]] const Partition& first() const { return *partitions.front(); }
  [[nodiscard]] const NodeSet& nodes() const { return first().nodes.defined; }
};

/// Those whose topology is whole; none unless all nodes are known.
std::span<const PartitionGroup> partition_groups(const Cluster& cluster);

/// "partition 'gpu'", or "partition 'gpu' and 2 more".
std::string name_partitions(std::span<const Partition* const> partitions);

}  // namespace slurmtopo::lint
