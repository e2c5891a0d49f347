#pragma once

#include "model/topology_draft.hpp"
#include "tools/plan/gen/members.hpp"

namespace slurmtopo::gen {

/// Brings a block topology, which may be empty, up to date with the inventory.
void update_blocks(DraftTopology& topology, const Members& members, const Context& context);

}  // namespace slurmtopo::gen
