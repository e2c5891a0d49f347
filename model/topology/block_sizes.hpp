#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/topology/resolved.hpp"

/// Follows `block_record_validate` in plugins/topology/block/block_record.c.
namespace slurmtopo {

/// The largest level is this many base blocks.
inline constexpr std::int64_t most_blocks_in_level = 1 << 15;

/// A run of blocks that Slurm lists as one.
struct Aggregate {
  std::uint32_t first = 0;
  /// The last one of a level may have fewer blocks than the level.
  std::uint32_t count = 0;
  std::uint32_t level = 0;
  /// Slurm's `BlockIndex`.
  std::uint32_t index = 0;
};

/// By level, and then by place.
std::vector<Aggregate> aggregates_of(const ResolvedTopology& blocks);
NodeSet nodes_of(const Aggregate& aggregate, const ResolvedTopology& blocks);

/// The step of `resolve` that sets `base_size` and `levels`.
void resolve_block_sizes(const Cluster& cluster, ResolvedTopology& blocks);
/// The first of the sizes that is not the first one times a power of two, or null.
const Located<std::int64_t>* find_invalid_size(const Topology& blocks);
/// The size that most racks with nodes have; of two as common, the larger is the whole rack.
std::uint32_t usual_size_in(std::span<const UnitRow> racks);
std::uint32_t usual_size_of(const auto& racks) {
  std::vector<UnitRow> rows;
  rows.reserve(racks.size());
  for (const auto& rack : racks) rows.push_back({.nodes = rack.nodes.size()});
  return usual_size_in(rows);
}
/// Whether the controller stops because it has neither sizes nor a node to take the base size from.
bool lacks_base_size(const Cluster& cluster, const ResolvedTopology& topology);
/// For each block, whether the controller stops over its number of nodes.
std::vector<bool> blocks_of_refused_size(const Cluster& cluster, const ResolvedTopology& topology);
/// Whether it has blocks, and the controller loads them as they are written.
bool loads_blocks_as_written(const Cluster& cluster, const ResolvedTopology& topology);

}  // namespace slurmtopo
