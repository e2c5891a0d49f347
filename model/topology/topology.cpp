#include "model/topology/topology.hpp"

#include <array>

namespace slurmtopo {

std::string_view to_string(TopologyKind kind) {
  constexpr std::array<std::string_view, 5> names{"flat", "tree", "block", "ring", "torus3d"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view unit_noun(TopologyKind kind) {
  constexpr std::array<std::string_view, 5> nouns{"rack", "switch", "block", "ring", "torus"};
  return nouns.at(static_cast<std::size_t>(kind));
}

std::string_view units_noun(TopologyKind kind) {
  constexpr std::array<std::string_view, 5> nouns{"racks", "switches", "blocks", "rings",
                                                  "toruses"};
  return nouns.at(static_cast<std::size_t>(kind));
}

std::string_view file_name(TopologyFormat format) {
  return format == TopologyFormat::yaml ? "topology.yaml" : "topology.conf";
}

bool is_topology_name(std::string_view name) {
  return name == file_name(TopologyFormat::conf) || name == file_name(TopologyFormat::yaml);
}

}  // namespace slurmtopo
