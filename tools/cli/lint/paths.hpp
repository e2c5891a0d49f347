#pragma once

#include <filesystem>
#include <vector>

#include "tools/cli/invocation.hpp"

namespace slurmtopo::commands {

/// What lint's operands stand for, each once: config directories, lone files and "-".
std::vector<std::filesystem::path> paths_to_lint(const Invocation& invocation);

/// The config directories that a change to the operands bears on. They need not exist any more, or
/// belong to a config at all.
std::vector<std::filesystem::path> directories_touched(const Invocation& invocation);

}  // namespace slurmtopo::commands
