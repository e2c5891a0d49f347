#pragma once

#include <span>
#include <string>

#include "tools/output/json_text.hpp"
#include "tools/output/reports/linted.hpp"

namespace slurmtopo::lint {

/// `release` is that of the first config.
std::string json_report(std::span<const Linted> configs, const Release& release);

/// Adds an object for each finding to an array.
void append_findings(const Linted& linted, Json& list);

}  // namespace slurmtopo::lint
