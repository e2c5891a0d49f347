#include "model/cluster/weights.hpp"

#include <algorithm>
#include <limits>

namespace slurmtopo {
namespace {

/// The nodes whose weight is not that of the node before them.
struct WeightSteps {
  explicit WeightSteps(const Cluster& cluster) {
    const auto is_default = [](const NodeKind& kind) { return kind.weight == 1; };
    if (std::ranges::all_of(cluster.node_kinds, is_default)) return;
    for (NodeId node = 1; node <= cluster.node_count(); ++node) {
      if (weight_of(cluster, node) != weight_of(cluster, node - 1)) nodes.push_back(node);
    }
  }
  std::vector<NodeId> nodes;
};

}  // namespace

bool weigh_the_same(const Cluster& cluster, const NodeSet& nodes) {
  const std::vector<NodeId>& steps = cluster.derived<WeightSteps>().nodes;
  return std::ranges::all_of(nodes.runs(), [&](NodeSet::Run run) {
    const auto step = std::ranges::upper_bound(steps, run.begin);
    return (step == steps.end() || *step >= run.end) &&
           weight_of(cluster, run.begin) == weight_of(cluster, nodes.front());
  });
}

std::vector<NodeId> lightest_first(const Cluster& cluster, const NodeSet& nodes) {
  std::vector<NodeId> order(nodes.begin(), nodes.end());
  if (!weigh_the_same(cluster, nodes)) {
    std::ranges::stable_sort(order, {}, [&](NodeId node) { return weight_of(cluster, node); });
  }
  return order;
}

NodeSet lightest_of(const Cluster& cluster, const NodeSet& nodes) {
  if (weigh_the_same(cluster, nodes)) return nodes;
  NodeSet lightest;
  std::uint32_t lowest = std::numeric_limits<std::uint32_t>::max();
  for (const NodeId node : nodes) {
    const std::uint32_t weight = weight_of(cluster, node);
    if (weight < lowest) lightest = {};
    lowest = std::min(lowest, weight);
    if (weight == lowest) lightest.add(node);
  }
  return lightest;
}

}  // namespace slurmtopo
