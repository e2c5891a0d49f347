#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "model/cluster/cluster.hpp"

namespace slurmtopo {

/// A box that a job can take on a torus.
struct TorusPlacement {
  TorusPoint dims{};
  std::uint64_t size = 1;
  /// The number of positions at which it can begin.
  std::uint64_t anchors = 1;
};

/// Those of each torus of topology.yaml, the smallest first, by where its `span` begins.
std::map<std::uint32_t, std::vector<TorusPlacement>> read_torus_placements(const Cluster& cluster);

}  // namespace slurmtopo
