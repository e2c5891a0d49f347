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

/// A workflow command for each finding, which GitHub Actions shows as an annotation.
std::string github_report(const Linted& linted);

/// One run of SARIF 2.1.0.
std::string sarif_report(std::span<const Linted> configs);

}  // namespace slurmtopo::lint
