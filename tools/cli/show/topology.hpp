#pragma once

#include "tools/cli/invocation.hpp"

namespace slurmtopo::commands {

Exit show_topology(Invocation& invocation);

}  // namespace slurmtopo::commands
