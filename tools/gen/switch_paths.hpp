#pragma once

#include <span>

#include "tools/gen/members.hpp"

namespace slurmtopo::gen {

/// Fills in a level that a record lacks where other records leave no doubt, and drops it where
/// they do. A domain that is a leaf, and whose name recurs under another parent, gets its path.
void settle_switch_paths(std::span<Member> members, Inventory& inventory);

}  // namespace slurmtopo::gen
