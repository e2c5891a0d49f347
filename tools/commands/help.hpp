#pragma once

#include <string>

#include "tools/commands/command.hpp"

namespace slurmtopo::commands {

/// What --help prints for a command, or for the program if `command` is null.
std::string help_text(const Command* command);

}  // namespace slurmtopo::commands
