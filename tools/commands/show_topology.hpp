#pragma once

#include "tools/commands/invocation.hpp"

namespace slurmtopo::commands {

Exit show_topology(Invocation& invocation);

}  // namespace slurmtopo::commands
