#pragma once

#include <vector>

#include "lint/engine/finding.hpp"
#include "model/cluster/cluster.hpp"

namespace slurmtopo::lint {

/// One mistake gives one finding: what the rules say of a line that holds an invisible character
/// is dropped, and the finding about that character takes the highest level among them.
void merge_consequences(const Cluster& cluster, std::vector<Finding>& findings);

}  // namespace slurmtopo::lint
