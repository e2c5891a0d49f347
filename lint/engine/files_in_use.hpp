#pragma once

#include "lint/engine/finding.hpp"
#include "model/cluster/cluster.hpp"

namespace slurmtopo::lint {

/// Lowers a fatal finding in a file that the controller does not read at its start.
void fit_to_file_use(const Cluster& cluster, Finding& finding);

}  // namespace slurmtopo::lint
