#pragma once

#include <cstdint>
#include <vector>

#include "lint/rules/topology/shared/topologies.hpp"

namespace slurmtopo::lint {

/// The largest level is this many base blocks.
inline constexpr std::int64_t most_blocks_in_level = 1 << 15;

/// The first of the sizes that is not the first one times a power of two, or null.
const Located<std::int64_t>* find_invalid_size(const BlockTopology& blocks);

/// The size that most blocks with nodes have; of two as common, the larger.
std::uint32_t usual_block_size(const Cluster& cluster, const Topology& topology);

/// Whether the controller stops because it has neither sizes nor a node to take the base size from.
bool lacks_base_size(const Cluster& cluster, const CheckedTopology& checked);

/// For each block, whether the controller stops over its number of nodes.
std::vector<bool> blocks_of_refused_size(const Cluster& cluster, const CheckedTopology& checked);

}  // namespace slurmtopo::lint
