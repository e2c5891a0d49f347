#pragma once

#include <vector>

#include "lint/engine/engine.hpp"

namespace slurmtopo::lint {

/// Drops the findings, other than fatal ones, that a comment or the settings suppress, and adds one
/// for each suppression that is faulty or has nothing to suppress.
void apply_suppressions(const Cluster& cluster, const Options& options,
                        std::vector<Finding>& findings);

}  // namespace slurmtopo::lint
