#pragma once

#include <vector>

#include "lint/engine/engine.hpp"
#include "lint/engine/finding.hpp"
#include "model/cluster/cluster.hpp"

namespace slurmtopo::lint {

/// One mistake gives one finding: what the rules say of a line that holds an invisible character
/// is dropped, and the finding about that character takes the highest level among them.
void merge_consequences(const Cluster& cluster, std::vector<Finding>& findings);

/// Lowers a fatal finding in a file that the controller does not read at its start.
void fit_to_file_use(const Cluster& cluster, Finding& finding);

/// The findings of `required-job`, unless the config is a fragment or does not start.
void check_required_jobs(const Cluster& cluster, const Options& options,
                         std::vector<Finding>& findings);

/// Drops the findings, other than fatal ones, that a comment or the settings suppress, and adds one
/// for each suppression that is faulty or has nothing to suppress.
void apply_suppressions(const Cluster& cluster, const Options& options,
                        std::vector<Finding>& findings);

}  // namespace slurmtopo::lint
