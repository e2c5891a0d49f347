#pragma once

#include "tools/cli/invocation.hpp"

namespace slurmtopo::commands {

Exit show_capacity(Invocation& invocation);

}  // namespace slurmtopo::commands
