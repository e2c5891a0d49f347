#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "lint/engine/rule.hpp"
#include "lint/rules/scheduling/shared/weight_evidence.hpp"
#include "lint/rules/topology/shared/topologies.hpp"
#include "model/cluster/values.hpp"
#include "model/cluster/weights.hpp"
#include "model/jobs/placement.hpp"
#include "model/jobs/unsearched_partitions.hpp"

namespace slurmtopo::lint::weights_split_job {
namespace {

/// The leaf with the most of the lightest nodes takes a job for as long as no node elsewhere is
/// lighter than its next one. This is the first size past that.
std::uint32_t first_split_size(const Cluster& cluster, const ResolvedTopology& tree,
                               const NodeSet& nodes) {
  const std::vector<UnitNodes> light = tree.racks.divide(lightest_of(cluster, nodes));
  const auto size = [](const UnitNodes& leaf) { return leaf.nodes.size(); };
  const std::uint32_t best = std::ranges::max_element(light, {}, size)->unit;
  const NodeSet on_leaf = nodes & tree.units[best].own;
  const NodeSet elsewhere = lightest_of(cluster, nodes - on_leaf);
  if (elsewhere.empty()) return nodes.size() + 1;
  const std::uint32_t rival = weight_of(cluster, elsewhere.front());
  return 1 + static_cast<std::uint32_t>(std::ranges::count_if(
                 on_leaf, [&](NodeId node) { return weight_of(cluster, node) <= rival; }));
}

/// The fabric with the lightest node, which is where jobs go first.
NodeSet first_fabric(const Cluster& cluster, const ResolvedTopology& tree, const NodeSet& nodes) {
  NodeSet first;
  std::uint32_t lowest = 0;
  for (auto& [root, part] : tree.fabrics.divide(nodes)) {
    if (weigh_the_same(cluster, part)) continue;
    const std::uint32_t weight = lowest_weight(cluster, part);
    if (!first.empty() && weight > lowest) continue;
    first = std::move(part);
    lowest = weight;
  }
  return first;
}

/// The leaves of one weight that Slurm fills no later than any mixed one. Nothing if none is mixed.
std::optional<NodeSet> before_mixed_leaves(const Cluster& cluster, const PartitionGroup& group) {
  const auto leaves = group.resolved->racks.divide(group.nodes());
  std::optional<std::uint32_t> lowest;
  for (const UnitNodes& leaf : leaves) {
    if (weigh_the_same(cluster, leaf.nodes)) continue;
    const std::uint32_t weight = lowest_weight(cluster, leaf.nodes);
    lowest = std::min(lowest.value_or(weight), weight);
  }
  if (!lowest) return std::nullopt;
  NodeSetUnion nodes;
  for (const UnitNodes& leaf : leaves) {
    if (weigh_the_same(cluster, leaf.nodes) && weight_of(cluster, leaf.nodes.front()) <= *lowest) {
      nodes.add(leaf.nodes);
    }
  }
  return nodes.result();
}

std::optional<Finding> find_split(const Cluster& cluster, const PartitionGroup& group,
                                  const NodeSet& busy) {
  const ResolvedTopology& tree = *group.resolved;
  const Placement placement(cluster, group.first(), busy);
  if (placement.kind() != TopologyKind::tree) return std::nullopt;
  const NodeSet fabric = first_fabric(cluster, tree, group.nodes() - busy);
  if (fabric.empty()) return std::nullopt;
  const UnitNodes roomy = std::ranges::max(tree.racks.divide(fabric), {},
                                           [](const UnitNodes& leaf) { return leaf.nodes.size(); });
  const std::uint32_t size =
      std::max(first_split_size(cluster, tree, fabric), placement.limits().first);
  if (size > roomy.nodes.size()) return std::nullopt;
  const std::vector<Share> split = placement.fits({.nodes = size}).split;
  if (split.size() < 2) return std::nullopt;

  const NodeSet taken = union_of(split, &Share::nodes);
  return Finding{
      .span = weight_span(cluster, lightest_of(cluster, taken).front()),

      // Sites give weights so that jobs keep off a few special nodes, and accept this for it.
      .given_level = 2 * (size - 1) <= roomy.nodes.size() ? Level::warning : Level::note,
      .nodes = taken,
      .effect = fmt::format("{} across {} leaf switches, although {} has {} idle nodes",
                            what_job_gets(cluster, taken, busy), split.size(),
                            quote(tree.units[roomy.unit].name), roomy.nodes.size()),
  };
}

std::optional<Finding> check_group(const Cluster& cluster, const PartitionGroup& group) {
  const std::optional<NodeSet> filled_first = before_mixed_leaves(cluster, group);
  std::optional<Finding> finding = find_split(cluster, group, {});
  if (!finding && filled_first && !filled_first->empty()) {
    finding = find_split(cluster, group, *filled_first);
  }
  if (!finding) return std::nullopt;
  finding->help =
      fmt::format("{}, or put each weight in a partition of its own",
                  filled_first ? "give all nodes on a leaf switch the same Weight"
                               : "do not give a leaf switch a lower Weight than a larger one");
  return finding;
}

void check(const Cluster& cluster, Report& report) {
  if (Values(cluster)["TopologyParam"].has("Dragonfly")) return;
  std::optional<Finding> worst;
  std::vector<const Partition*> partitions;
  for (const PartitionGroup& group : partition_groups(cluster)) {
    if (group.resolved->kind() != TopologyKind::tree || weigh_the_same(cluster, group.nodes()) ||
        cluster.derived<UnsearchedPartitions>().contains(group.first()))
      continue;
    std::optional<Finding> finding = check_group(cluster, group);
    if (!finding) continue;
    // The example is from the partition that is named.
    const bool is_worse = !worst || finding->given_level > worst->given_level;
    partitions.insert(is_worse ? partitions.begin() : partitions.end(), group.partitions.begin(),
                      group.partitions.end());
    if (is_worse) worst = std::move(finding);
  }
  if (!worst) return;
  worst->message =
      "weights split a job that fits on one leaf switch in " + name_partitions(partitions);
  report.add(std::move(*worst));
}

}  // namespace

extern constinit const Rule rule{
    .id = "weights-split-job",
    .level = Level::warning,
    .summary = "Node weights spread a job over leaf switches when one would hold it.",
    .why =
        "The tree topology does not override node weights. Below a common switch, Slurm takes the "
        "nodes with the lowest Weight wherever they are, and considers leaf switches only among "
        "nodes of equal Weight. This is only a note if the jobs that get split all need more than "
        "half of a leaf switch.",
    .bad = {.slurm_conf = "TopologyPlugin=topology/tree\n"
                          "SelectType=select/cons_tres\n"
                          "NodeName=n[01-02,05-06] Weight=1\n"
                          "NodeName=n[03-04,07-08] Weight=9\n"
                          "PartitionName=all Nodes=ALL Default=YES\n",
            .topology_conf = "SwitchName=leaf1 Nodes=n[01-04]\n"
                             "SwitchName=leaf2 Nodes=n[05-08]\n"
                             "SwitchName=spine Switches=leaf[1-2]\n"},
    .good = {.slurm_conf = "TopologyPlugin=topology/tree\n"
                           "SelectType=select/cons_tres\n"
                           "NodeName=n[01-04] Weight=1\n"
                           "NodeName=n[05-08] Weight=9\n"
                           "PartitionName=all Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::weights_split_job
