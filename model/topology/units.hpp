#pragma once

#include <string_view>
#include <vector>

#include "model/topology/topology.hpp"

namespace slurmtopo {

/// A block, switch, ring or torus, as the file gives it.
struct TopologyUnit {
  Text name;
  const NodeList* nodes = nullptr;
};

/// In the order of the file.
std::vector<TopologyUnit> units_of(const Topology& topology);

/// "block", "switch", "ring" or "torus".
std::string_view unit_noun(TopologyKind kind);

}  // namespace slurmtopo
