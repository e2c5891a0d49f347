#pragma once

#include <string>

#include "model/base/notice.hpp"
#include "model/cluster/cluster.hpp"

namespace slurmtopo::plan {

/// Lines of gres.conf for the nodes that have a saved `nvidia-smi topo -m`. It throws where it
/// would have to guess.
std::string gres_lines(const Cluster& cluster, Notices& notices);

/// Whether the cluster's gres.conf holds anything that those lines do not stand for.
bool says_more_than_gres_lines(const Cluster& cluster);

}  // namespace slurmtopo::plan
