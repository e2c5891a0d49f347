#pragma once

#include <string>
#include <string_view>

#include "model/topology.hpp"

namespace slurmtopo::plan {

/// A topology file that gen wrote or the user handed in, not yet deployed.
struct ProposedTopology {
  TopologyFormat format = TopologyFormat::conf;
  std::string content;
};

/// Throws if `content` is empty, which is what a failed gen leaves in a pipe, or another file.
ProposedTopology recognise_topology(std::string content, std::string_view origin);

}  // namespace slurmtopo::plan
