#pragma once

#include "model/cluster/cluster.hpp"
#include "model/topology/draft.hpp"

namespace slurmtopo {

/// A topology file of the cluster, with each comment given to what it stands above or beside, and
/// its Includes taken in. A file that could not be read whole is an `Error`.
TopologyDraft read_draft(const Cluster& cluster, const TopologyFile& file);

}  // namespace slurmtopo
