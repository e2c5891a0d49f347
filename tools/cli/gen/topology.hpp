#pragma once

#include <string>

#include "model/base/notice.hpp"
#include "tools/cli/gen/target.hpp"

namespace slurmtopo::commands {

/// The topology file that the operands and the deployed config give.
std::string generate_topology(const Invocation& invocation, const GenTarget& target,
                              Notices& notices);

}  // namespace slurmtopo::commands
