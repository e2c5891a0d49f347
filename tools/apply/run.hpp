#pragma once

#include "tools/apply/input.hpp"

namespace slurmtopo::apply {

/// Locks, recovers, plans, shows, asks, and carries the plan out.
Exit run(Session& session, Input input);

}  // namespace slurmtopo::apply
