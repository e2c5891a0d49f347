#pragma once

#include "tools/commands/invocation.hpp"

namespace slurmtopo::commands {

Exit show_gpus(Invocation& invocation);

}  // namespace slurmtopo::commands
