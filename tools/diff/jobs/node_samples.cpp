#include "tools/diff/jobs/node_samples.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "model/cluster/feature_index.hpp"

namespace slurmtopo::plan {
namespace {

/// Leaves out memory, features and weight, in which every node may differ from the next.
struct Equipment {
  CpuLayout layout;
  std::array<std::string_view, 5> values;

  auto operator<=>(const Equipment&) const = default;
};

Equipment equipment_of(const NodeKind& kind) {
  const auto text = [&kind](Key key) {
    const Field* field = kind.entry.find(key);
    return field != nullptr ? std::string_view(field->value) : std::string_view();
  };
  return {kind.layout,
          {text("Gres"), text("TmpDisk"), text("CoreSpecCount"), text("CPUSpecList"),
           text("RestrictedCoresPerGPU")}};
}

/// Of a node that is gone, only those that no other node has.
std::vector<std::string_view> features_lost(const NodeKind& old, const NodeKind* now,
                                            const Cluster& new_cluster) {
  std::vector<std::string_view> lost;
  if (now != nullptr && now->features == old.features) return lost;
  for (const std::string_view feature : old.features) {
    const NodeSet* nodes = new_cluster.derived<FeatureIndex>().find(feature);
    if (nodes == nullptr || (now != nullptr && !nodes->contains(now->nodes.front()))) {
      lost.push_back(feature);
    }
  }
  return lost;
}

}  // namespace

NodeFates::NodeFates(const Cluster& old, const Cluster& now) : old_(&old) {
  std::map<std::tuple<Equipment, Equipment, bool>, std::size_t> sorts;
  std::pair<const NodeKind*, const NodeKind*> last_kinds;
  for (const NodeId node : old.all_nodes()) {
    const auto twin = twins_.emplace_back(now.find_node(old.names[node]));
    const NodeKind& was = old.kind_of(node);
    const NodeKind* is = twin ? &now.kind_of(*twin) : nullptr;
    if (last_kinds != std::pair(&was, is)) {
      last_kinds = {&was, is};
      const Equipment before = equipment_of(was);
      const Equipment after = is != nullptr ? equipment_of(*is) : before;
      const bool loses_memory =
          is != nullptr && (is->job_memory < was.job_memory || is->real_memory < was.real_memory);
      const auto sort = sorts.try_emplace({before, after, loses_memory}, sorts.size()).first;
      fates_.push_back(
          {sort->second, loses_memory || before != after, features_lost(was, is, now)});
    }
    fate_of_node_.push_back(static_cast<std::uint32_t>(fates_.size() - 1));
  }
}

NodeSamples NodeFates::sample(const NodeSet& old_nodes, const NodeSet& new_nodes) const {
  constexpr std::size_t most_features = 16;
  struct Extremes {
    NodeId least = 0;
    NodeId most = 0;
  };
  const auto memory = [this](NodeId node) { return old_->kind_of(node).job_memory; };
  NodeSamples samples;
  std::map<std::pair<std::size_t, bool>, Extremes> sorts;
  for (const NodeId node : old_nodes) {
    const Fate& fate = fates_[fate_of_node_[node]];
    const auto twin = twins_[node];
    const bool stays = twin && new_nodes.contains(*twin);
    auto& [least, most] = sorts.try_emplace({fate.sort, stays}, Extremes{node, node}).first->second;
    if (memory(node) < memory(least)) least = node;
    if (memory(node) > memory(most)) most = node;
    for (const std::string_view feature : fate.lost_features) {
      if (samples.lost_features.size() < most_features)
        samples.lost_features.emplace(feature, node);
    }
  }
  for (const auto& [sort, extremes] : sorts) {
    const bool has_changed = fates_[fate_of_node_[extremes.least]].has_changed;
    samples.nodes.push_back({extremes.least, has_changed});
    if (extremes.most != extremes.least) samples.nodes.push_back({extremes.most, has_changed});
  }
  std::ranges::stable_partition(samples.nodes, &NodeSample::has_changed);
  return samples;
}

}  // namespace slurmtopo::plan
