#include <algorithm>
#include <array>

#include "lint/engine/rule.hpp"
#include "lint/rules/topology/shared/topologies.hpp"
#include "model/gpu/node_gres.hpp"
#include "model/releases/topology.hpp"

namespace slurmtopo::lint::missing_imex {
namespace {

bool is_nvl72(const NodeKind& kind) {
  return std::ranges::any_of(std::array{"gb200", "gb300", "nvl72"}, [&](const char* model) {
    return contains_ignoring_case(kind.entry.value("Gres"), model) ||
           std::ranges::any_of(kind.features, [model](std::string_view feature) {
             return contains_ignoring_case(feature, model);
           });
  });
}

/// A rack of 18 trays with 4 GPUs each, whatever they are called.
bool has_nvl72_shape(const Cluster& cluster, const ResolvedTopology& resolved,
                     const NodeKind& kind) {
  return resolved.base_size == 18 && cluster.derived<NodeGres>().gpus(kind) == 4;
}

bool mentions_imex(const Cluster& cluster) {
  return std::ranges::any_of(cluster.slurm_conf->records, [](const Record& record) {
    return !record.is("NodeName") && contains_ignoring_case(record.head().value, "imex");
  });
}

void check(const Cluster& cluster, Report& report) {
  if (!cluster.knows_all_nodes) return;
  for (const ResolvedTopology& resolved : resolved_topologies(cluster)) {
    if (resolved.kind() != TopologyKind::block || !resolved.is_whole) continue;
    const auto is_in_rack = [&](const NodeKind& kind) {
      return (is_nvl72(kind) || has_nvl72_shape(cluster, resolved, kind)) &&
             !(kind.nodes & resolved.covered).empty();
    };
    if (std::ranges::none_of(cluster.node_kinds, is_in_rack) || mentions_imex(cluster)) continue;
    report.add({
        .span = resolved.written->units.front().name.span,
        .message = "the blocks look like NVL72 racks, but slurm.conf sets up no IMEX",
        .effect = "it gives jobs no IMEX channel, which NVLink between nodes needs",
        .help = "set SwitchType=switch/nvidia_imex, unless the nodes make channels themselves",
    });
    return;
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "missing-imex",
    .level = Level::note,
    .summary = "NVL72 racks are blocks, but nothing in slurm.conf sets up IMEX.",
    .why =
        "GPUs of different nodes share memory over NVLink only through an IMEX channel. "
        "switch/nvidia_imex gives each job its own; a prolog or a channel shared by all jobs also "
        "works.",
    .releases = behaviour::imex_plugin,
    .bad = {.slurm_conf = "TopologyPlugin=topology/block\n"
                          "GresTypes=gpu\n"
                          "NodeName=n[01-08] Gres=gpu:gb200:4\n"
                          "PartitionName=gpu Nodes=ALL Default=YES\n",
            .topology_conf = "BlockName=rack1 Nodes=n[01-04]\n"
                             "BlockName=rack2 Nodes=n[05-08]\n"},
    .good = {.slurm_conf = "TopologyPlugin=topology/block\n"
                           "SwitchType=switch/nvidia_imex\n"
                           "GresTypes=gpu\n"
                           "NodeName=n[01-08] Gres=gpu:gb200:4\n"
                           "PartitionName=gpu Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::missing_imex
