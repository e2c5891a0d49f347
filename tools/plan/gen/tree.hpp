#pragma once

#include "model/topology_draft.hpp"
#include "tools/plan/gen/members.hpp"

namespace slurmtopo::gen {

/// Brings a tree, which may be empty, up to date with the inventory.
void update_tree(DraftTopology& topology, const Members& members, const Context& context);

}  // namespace slurmtopo::gen
