#include <fmt/format.h>

#include <algorithm>

#include "lint/rule.hpp"
#include "lint/support/topologies.hpp"
#include "lint/support/weight_evidence.hpp"
#include "model/layout.hpp"
#include "model/placement.hpp"
#include "model/unit_index.hpp"
#include "model/weights.hpp"
#include "parsers/fold.hpp"

namespace slurmtopo::lint::weights_split_job {
namespace {

/// The leaf with the most of the lightest nodes takes a job for as long as no node elsewhere is
/// lighter than its next one. This is the first size past that.
std::uint32_t first_split_size(const Cluster& cluster, const Topology& topology, const NodeSet& nodes) {
  const UnitIndex& index = rack_index(cluster, topology);
  const std::vector<UnitNodes> light = index.divide(lightest_of(cluster, nodes));
  const auto size = [](const UnitNodes& leaf) { return leaf.nodes.size(); };
  const std::uint32_t best = std::ranges::max_element(light, {}, size)->unit;
  const NodeSet on_leaf = nodes & tree_layout(cluster, topology).switches[best].own;
  const NodeSet elsewhere = lightest_of(cluster, nodes - on_leaf);
  if (elsewhere.empty()) return nodes.size() + 1;
  const std::uint32_t rival = weight_of(cluster, elsewhere.front());
  return 1 + static_cast<std::uint32_t>(std::ranges::count_if(
                 on_leaf, [&](NodeId node) { return weight_of(cluster, node) <= rival; }));
}

/// The fabric with the lightest node, which is where jobs go first.
NodeSet first_fabric(const Cluster& cluster, const Topology& topology, const NodeSet& nodes) {
  NodeSet first;
  std::uint32_t lowest = 0;
  for (auto& [root, part] : fabric_index(cluster, topology).divide(nodes)) {
    if (weigh_the_same(cluster, part)) continue;
    const std::uint32_t weight = weight_of(cluster, lightest_of(cluster, part).front());
    if (!first.empty() && weight > lowest) continue;
    first = std::move(part);
    lowest = weight;
  }
  return first;
}

void check_group(const Cluster& cluster, const PartitionGroup& group, Report& report) {
  const Topology& topology = *group.checked->topology;
  const Placement placement(cluster, group.first());
  if (placement.kind() != TopologyKind::tree) return;
  const NodeSet fabric = first_fabric(cluster, topology, group.nodes());
  if (fabric.empty()) return;
  const UnitNodes roomy = std::ranges::max(rack_index(cluster, topology).divide(fabric), {},
                                           [](const UnitNodes& leaf) { return leaf.nodes.size(); });
  const std::uint32_t size =
      std::max(first_split_size(cluster, topology, fabric), placement.limits().first);
  if (size > roomy.nodes.size()) return;
  const std::vector<Share> split = placement.fits({.nodes = size}).split;
  if (split.size() < 2) return;

  const NodeSet taken = nodes_of(split);
  report.add({
      .span = weight_span(cluster, lightest_of(cluster, taken).front()),
      .message = fmt::format("weights split a job that fits on one leaf switch in {}",
                             name_partitions(group.partitions)),
      // Sites give weights so that jobs keep off a few special nodes, and accept this for it.
      .given_level = 2 * (size - 1) <= roomy.nodes.size() ? Level::warning : Level::note,
      .nodes = taken,
      .effect = fmt::format("-N {} gets {}, on {} leaves, though {} has {} idle", size,
                            fold_briefly(taken, cluster), split.size(),
                            quote(group.checked->units[roomy.unit].name.value),
                            roomy.nodes.size()),
      .help = "give the nodes of a leaf one weight, or put each weight in a partition of its own",
  });
}

void check(const Cluster& cluster, Report& report) {
  if (contains_ignoring_case(cluster.setting_value("TopologyParam"), "Dragonfly")) return;
  for (const PartitionGroup& group : partition_groups(cluster)) {
    if (group.checked->kind() == TopologyKind::tree && !weigh_the_same(cluster, group.nodes())) {
      check_group(cluster, group, report);
    }
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "weights-split-job",
    .level = Level::warning,
    .summary = "Node weights spread a job over leaf switches when one would hold it.",
    .why =
        "A tree does not turn weights off, and it does not overrule them. Below a common switch, "
        "Slurm takes the lightest nodes wherever they are, and looks at leaves only among nodes "
        "of one weight. It is a note where only jobs of over half a leaf are split.",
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
                           "PartitionName=all Nodes=ALL Default=YES\n",
             .topology_conf = "SwitchName=leaf1 Nodes=n[01-04]\n"
                              "SwitchName=leaf2 Nodes=n[05-08]\n"
                              "SwitchName=spine Switches=leaf[1-2]\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::weights_split_job
