#pragma once

#include <cstdint>
#include <span>

#include "model/topology/draft.hpp"
#include "tools/gen/racks.hpp"

namespace slurmtopo::gen {

/// The first of the sizes, else what Slurm infers: the size of the first block that has nodes.
std::int64_t base_size_of(const DraftTopology& topology, const Cluster& cluster);

/// The sizes that Slurm assumes where a topology has none.
std::vector<std::int64_t> assumed_sizes(std::int64_t base);

/// Puts spacers between the blocks, one for each of `racks`, so that no aggregate straddles two
/// parts of the fabric. It does nothing where that would strand a rack.
void align_to_fabric(DraftTopology& topology, std::span<const Rack> racks, const Context& context);

/// Sees to it that one job can have every rack: by spacers at the end where the release takes
/// them, and otherwise by one more size.
void keep_racks_reachable(DraftTopology& topology, const Context& context);

}  // namespace slurmtopo::gen
