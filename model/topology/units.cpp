#include "model/topology/units.hpp"

#include <array>

namespace slurmtopo {
namespace {

template <class Unit>
std::vector<TopologyUnit> as_topology_units(const std::vector<Unit>& written) {
  std::vector<TopologyUnit> units;
  units.reserve(written.size());
  for (const Unit& unit : written) units.push_back({unit.name, &unit.nodes});
  return units;
}

}  // namespace

std::vector<TopologyUnit> units_of(const Topology& topology) {
  if (const auto* blocks = topology.blocks()) return as_topology_units(blocks->blocks);
  if (const auto* tree = topology.tree()) return as_topology_units(tree->switches);
  if (const auto* ring = std::get_if<RingTopology>(&topology.shape)) {
    return as_topology_units(ring->rings);
  }
  if (const auto* torus = std::get_if<TorusTopology>(&topology.shape)) {
    return as_topology_units(torus->toruses);
  }
  return {};
}

std::string_view unit_noun(TopologyKind kind) {
  constexpr std::array<std::string_view, 5> nouns{"unit", "switch", "block", "ring", "torus"};
  return nouns.at(static_cast<std::size_t>(kind));
}

}  // namespace slurmtopo
