#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/cli/invocation.hpp"

namespace slurmtopo::commands {

/// The values of one kind that begin with `typed`. A name from the config is offered only if it
/// means nothing to a shell.
std::vector<std::string> names_to_complete(Completes kind, std::string_view typed,
                                           const Invocation& line);

}  // namespace slurmtopo::commands
