#pragma once

#include "tools/cli/invocation.hpp"

namespace slurmtopo::commands {

Exit show_gpus(Invocation& invocation);

}  // namespace slurmtopo::commands
