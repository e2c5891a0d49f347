#pragma once

#include <span>

#include "parsers/edit/proposal.hpp"
#include "tools/output/console.hpp"

namespace slurmtopo::commands {

/// Byte for byte into a file or pipe, and printable for a terminal. It warns where a secret keeps
/// the patch from applying.
void print_patch(std::span<const plan::FileChange> changes, Console& console);

}  // namespace slurmtopo::commands
