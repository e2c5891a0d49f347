#include "model/topology/hostlist_functions.hpp"

#include "model/releases/topology.hpp"

namespace slurmtopo {

bool is_hostlist_function(std::string_view name) {
  return name.find('{') != std::string_view::npos;
}

bool consults_topology(std::string_view name, const Release& release) {
  const std::size_t open = name.find('{');
  if (name.find('}', open) == std::string_view::npos) return false;
  std::string_view unit = name.substr(0, open);
  if (unit.ends_with("with")) unit.remove_suffix(4);
  return unit == "block" || unit == "switch" ||
         ((unit == "ring" || unit == "torus") && release.has(behaviour::ring_and_torus_plugins));
}

std::optional<NodeId> node_of_call(std::string_view name, const Cluster& cluster) {
  constexpr std::string_view mark = "with{";
  const std::size_t at = name.find(mark);
  if (at == std::string_view::npos || !consults_topology(name, cluster.release))
    return std::nullopt;
  name.remove_prefix(at + mark.size());
  return cluster.find_node(name.substr(0, name.find('}')));
}

}  // namespace slurmtopo
