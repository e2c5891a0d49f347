#pragma once

#include "tools/cli/invocation.hpp"

namespace slurmtopo::commands {

/// Locks, recovers, plans, shows, asks, and carries the plan out.
Exit run_apply(Invocation& invocation);

}  // namespace slurmtopo::commands
