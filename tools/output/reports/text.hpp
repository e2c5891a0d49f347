#pragma once

#include <span>
#include <string>

#include "tools/output/palette.hpp"
#include "tools/output/reports/linted.hpp"

namespace slurmtopo::lint {

/// Findings as diagnostics for a terminal, each with its source lines, effect and help.
std::string text_report(const Linted& linted, Palette palette);
std::string text_report(const Cluster& cluster, std::span<const Finding> findings, Palette palette);

/// How many findings there are, the release that they were judged by, and what was not checked.
std::string text_summary(const Linted& linted, Palette palette);

/// "warning: the message [the-rule]".
std::string brief_text(const Finding& finding, Palette palette = {});

}  // namespace slurmtopo::lint
