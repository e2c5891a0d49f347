#pragma once

#include <memory>

#include "tools/apply/change.hpp"

/// Clusters with the nodes that only the controller knows of, to ask which jobs can start.
namespace slurmtopo::apply {

/// The live nodes and partitions. It has the deployed topology if that is loaded, and else none.
std::unique_ptr<Cluster> running_cluster(const PlannedChange& change);

/// `change.after`, with the nodes that were created at run time.
std::unique_ptr<Cluster> coming_cluster(const PlannedChange& change);

}  // namespace slurmtopo::apply
