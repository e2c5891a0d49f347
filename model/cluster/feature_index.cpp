#include "model/cluster/feature_index.hpp"

namespace slurmtopo {

FeatureIndex::FeatureIndex(const Cluster& cluster) {
  std::unordered_map<std::string_view, NodeSetUnion> owners;
  for (const NodeKind& kind : cluster.node_kinds) {
    for (const std::string_view feature : kind.features) owners[feature].add(kind.nodes);
  }
  for (const auto& [feature, owner] : owners) nodes.emplace(feature, owner.result());
}

const NodeSet* FeatureIndex::find(std::string_view feature) const {
  const auto found = nodes.find(feature);
  return found == nodes.end() ? nullptr : &found->second;
}

}  // namespace slurmtopo
