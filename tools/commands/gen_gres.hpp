#pragma once

#include <string>
#include <vector>

#include "model/notice.hpp"
#include "tools/commands/invocation.hpp"

namespace slurmtopo::commands {

std::vector<Option> gres_options();

/// The result of `gen --format gres`. It throws if -o would lose lines of an existing file.
std::string generate_gres(const Invocation& invocation, const Site& site, Notices& notices);

}  // namespace slurmtopo::commands
