#pragma once

#include <string>
#include <vector>

#include "model/base/notice.hpp"
#include "tools/cli/gen/target.hpp"
#include "tools/cli/invocation.hpp"

namespace slurmtopo::commands {

/// The topology file that the operands and the deployed config give.
std::string generate_topology(const Invocation& invocation, const GenTarget& target,
                              Notices& notices);

std::vector<Option> gres_options();

/// The result of `gen --format gres`. It throws if -o would lose lines of an existing file.
std::string generate_gres(const Invocation& invocation, const Site& site, Notices& notices);

}  // namespace slurmtopo::commands
