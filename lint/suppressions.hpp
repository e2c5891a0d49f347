#pragma once

#include <span>
#include <vector>

#include "lint/engine.hpp"

namespace slurmtopo::lint {

/// Drops the findings, other than fatal ones, that a comment or the settings suppress, and adds one
/// for each suppression that is faulty or has nothing to suppress.
void apply_suppressions(const Cluster& cluster, std::span<const Ignored> ignored,
                        std::vector<Finding>& findings);

}  // namespace slurmtopo::lint
