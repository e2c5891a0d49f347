#pragma once

#include <span>
#include <string>

#include "lint/finding.hpp"
#include "model/cluster.hpp"
#include "parsers/palette.hpp"

namespace slurmtopo::lint {

/// Findings as diagnostics for a terminal, each with its source lines, effect and help.
std::string text_report(const Cluster& cluster, std::span<const Finding> findings, Palette palette);

}  // namespace slurmtopo::lint
