#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lint/engine/rule.hpp"
#include "model/topology/units.hpp"

namespace slurmtopo::lint {

inline constexpr std::size_t ring_positions = 16;
/// A suggestion compares a name with every unit, so only the first findings get one.
inline constexpr std::size_t most_suggestions = 20;

/// Whether the release ships the plugin for this kind of topology.
bool has_topology_plugin(const Release& release, TopologyKind kind);

/// A topology that the controller loads, with what the rules share about it.
struct CheckedTopology {
  const Topology* topology = nullptr;
  std::vector<TopologyUnit> units;
  /// The first topology, which places the jobs of a partition that names none.
  bool is_default = false;
  /// The members of each unit are known, though Slurm may pass over a misspelt key.
  bool is_readable = false;
  /// Nothing is passed over, and a tree's switches fit together. Only then is a finding about
  /// coverage more than an echo of another one.
  bool is_whole = false;
  /// The nodes that end up in some unit.
  NodeSet covered;

  [[nodiscard]] TopologyKind kind() const { return topology->kind(); }
  [[nodiscard]] std::string_view noun() const { return unit_noun(kind()); }
};

std::span<const CheckedTopology> checked_topologies(const Cluster& cluster);

/// Whether the loaded file is one that Slurm refuses, or that could not all be read.
bool is_topology_file_broken(const Cluster& cluster);
bool loads_topology_yaml(const Cluster& cluster);
/// " of topology 'racks'" where there are several, to follow a noun.
std::string of_topology(const Cluster& cluster, const Topology& topology);
/// The start of a file, for a finding about all of it.
Span top_of(const Cluster& cluster, FileId file);

/// Whether a node's `Topology=` has an item for the topology of this name.
bool names_topology(std::string_view places, std::string_view name);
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
  const CheckedTopology* checked = nullptr;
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
