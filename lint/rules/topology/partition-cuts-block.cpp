#include <fmt/format.h>

#include <span>

#include "lint/engine/rule.hpp"
#include "lint/rules/topology/shared/topologies.hpp"
#include "model/jobs/placement.hpp"
#include "model/releases/topology.hpp"
#include "parsers/hostlist/fold.hpp"

namespace slurmtopo::lint::partition_cuts_block {
namespace {

std::string evidence(const Cluster& cluster, const Placement& placement, const NodeSet& parts,
                     std::uint32_t base_size) {
  std::string stranded = fmt::format("a job of {} there cannot use {}", counted(base_size, "node"),
                                     fold_briefly(parts, cluster));
  const auto largest = placement.largest_job();
  if (!largest || *largest >= placement.nodes().size()) return stranded;
  return fmt::format("{}, and the largest job gets {} of the partition's {}", stranded, *largest,
                     counted(placement.nodes().size(), "node"));
}

void check_group(const Cluster& cluster, const PartitionGroup& group, Report& report) {
  const ResolvedTopology& topology = *group.resolved;
  if (!topology.written->is_block() || group.nodes().size() == cluster.node_count()) return;
  const std::vector<UnitRow> shares = topology.racks.count(group.nodes());
  std::vector<std::string_view> names;
  NodeSetUnion parts;
  std::uint32_t smallest = topology.base_size;
  for (const auto [first, count, nodes] : shares) {
    if (nodes >= topology.base_size) continue;
    for (const ResolvedUnit& block : std::span(topology.units).subspan(first, count)) {
      if (nodes >= block.nodes.size()) continue;
      names.push_back(block.name);
      parts.add(block.nodes & group.nodes());
      smallest = std::min(smallest, nodes);
    }
  }
  if (names.empty()) return;
  const auto placement = Placement::among_all(cluster, group.first());
  if (placement.kind() != TopologyKind::block || placement.limits().last <= smallest) return;
  Finding finding{
      .span = group.first().nodes.text.span,
      .message =
          fmt::format("only a part of {} {} is in {}", names.size() == 1 ? "block" : "blocks",
                      fold_briefly(names, cluster.release), name_partitions(group.partitions)),
      .nodes = parts.result(),
  };
  if (shares.size() == 1 && shares.front().count == 1) {
    finding.given_level = Level::note;
    finding.effect = "while a job runs there, no other job can get the whole block";
  } else {
    finding.effect = evidence(cluster, placement, finding.nodes, topology.base_size);
    finding.help = "give the partition whole blocks";
  }
  report.add(std::move(finding));
}

void check(const Cluster& cluster, Report& report) {
  for (const PartitionGroup& group : partition_groups(cluster)) check_group(cluster, group, report);
}

}  // namespace

extern constinit const Rule rule{
    .id = "partition-cuts-block",
    .level = Level::warning,
    .summary = "A partition holds only a part of a block.",
    .why =
        "Slurm counts blocks by their full size, so the part acts as a short block: a job that "
        "needs a whole block cannot use it. A partition within one block, such as one for "
        "debugging, gets only a note.",
    .releases = behaviour::block_plugin,
    .bad = {.slurm_conf = "TopologyPlugin=topology/block\n"
                          "NodeName=n[01-08]\n"
                          "PartitionName=gpu Nodes=n[01-06] Default=YES\n"
                          "PartitionName=all Nodes=ALL\n",
            .topology_conf = "BlockName=rack1 Nodes=n[01-04]\n"
                             "BlockName=rack2 Nodes=n[05-08]\n"
                             "BlockSizes=4\n"},
    .good = {.slurm_conf = "TopologyPlugin=topology/block\n"
                           "NodeName=n[01-08]\n"
                           "PartitionName=gpu Nodes=n[01-04] Default=YES\n"
                           "PartitionName=all Nodes=ALL\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::partition_cuts_block
