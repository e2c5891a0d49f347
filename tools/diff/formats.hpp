#pragma once

#include <string>

#include "tools/diff/diff.hpp"
#include "tools/output/palette.hpp"

namespace slurmtopo::plan {

/// For a terminal: what changes, what follows from it, and the findings added and cleared.
std::string diff_text(const Diff& diff, Palette palette);

std::string_view to_string(Change change);
/// Every member is always there, and no list of nodes is cut short.
std::string diff_json(const Diff& diff);

}  // namespace slurmtopo::plan
