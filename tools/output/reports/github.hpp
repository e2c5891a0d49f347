#pragma once

#include <string>

#include "tools/output/reports/linted.hpp"

namespace slurmtopo::lint {

/// A workflow command for each finding, which GitHub Actions shows as an annotation.
std::string github_report(const Linted& linted);

}  // namespace slurmtopo::lint
