#pragma once

#include "tools/commands/invocation.hpp"

namespace slurmtopo::commands {

Exit show_capacity(Invocation& invocation);

}  // namespace slurmtopo::commands
