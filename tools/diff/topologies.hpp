#pragma once

#include <span>

#include "tools/diff/diff.hpp"
#include "tools/diff/outline.hpp"

namespace slurmtopo::plan {

/// Adds each topology that differs to `diff`, whose names the outlines use.
void compare_outlines(std::span<const Outline> before, std::span<const Outline> after, Diff& diff);

}  // namespace slurmtopo::plan
