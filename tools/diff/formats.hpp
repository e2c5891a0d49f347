#pragma once

#include <string>

#include "tools/diff/diff.hpp"
#include "tools/diff/upgrade.hpp"
#include "tools/output/palette.hpp"

namespace slurmtopo::plan {

/// For a terminal: what changes, what follows from it, and the findings added and cleared.
std::string diff_text(const Diff& diff, Palette palette);

/// The same for a pull request.
std::string diff_markdown(const Diff& diff);

std::string_view to_string(Change change);
/// Every member is always there, and no list of nodes is cut short.
std::string diff_json(const Diff& diff);

std::string upgrade_text(const Upgrade& upgrade, const Release& from, Palette palette);
std::string upgrade_json(const Upgrade& upgrade, const Release& from);

}  // namespace slurmtopo::plan
