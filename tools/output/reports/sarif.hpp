#pragma once

#include <span>
#include <string>

#include "tools/output/reports/linted.hpp"

namespace slurmtopo::lint {

/// One run of SARIF 2.1.0.
std::string sarif_report(std::span<const Linted> configs);

}  // namespace slurmtopo::lint
