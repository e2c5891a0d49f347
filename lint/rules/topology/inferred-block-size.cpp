#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "lint/engine/rule.hpp"
#include "model/releases/topology.hpp"
#include "model/topology/block_sizes.hpp"

namespace slurmtopo::lint::inferred_block_size {
namespace {

/// Doubles as far as Slurm's own default does, so that only the base size changes.
std::string sizes_from(std::uint32_t base, const ResolvedTopology& layout) {
  std::vector<std::uint64_t> sizes;
  for (const std::uint32_t level : layout.levels) {
    sizes.push_back(std::uint64_t{base} * level);
    if (level >= layout.units.size()) break;
  }
  return fmt::format("{}", fmt::join(sizes, ","));
}

void check_blocks(const Cluster& cluster, const ResolvedTopology& layout, Report& report) {
  const Topology& topology = *layout.written;
  const std::uint32_t usual = usual_size_of(layout.units);
  if (layout.base_size == 0 || layout.base_size >= usual) return;
  const WrittenUnit& first = *std::ranges::find_if(topology.units, [&](const WrittenUnit& block) {
    return !listed_nodes(cluster, block.nodes).empty();
  });
  Finding finding{
      .span = first.name.span,
      .message = fmt::format("block {} sets the base block size to {}, but most blocks have {}",
                             quote(first.name.value), layout.base_size, counted(usual, "node")),
      .effect = fmt::format("a job of {} may be split over two blocks", counted(usual, "node")),
      .help = "fill this block or leave it out: this release refuses one below the base size",
  };
  const std::string sizes = sizes_from(usual, layout);
  if (cluster.loads_topology_yaml()) {
    finding.help = fmt::format("set block_sizes: [{}]", sizes);
  } else if (!cluster.release.has(behaviour::short_block_is_fatal)) {
    finding.help = fmt::format("set BlockSizes={}", sizes);
    const Span line = topology.span;
    finding.fix =
        Fix{Fix::Safety::unsafe,
            {{{line.file, line.begin, line.begin},
              fmt::format("BlockSizes={}{}", sizes, cluster.sources.line_break(line.file))}}};
  }
  report.add(std::move(finding));
}

void check(const Cluster& cluster, Report& report) {
  for (const ResolvedTopology& resolved : resolved_topologies(cluster)) {
    if (resolved.written->is_block() && resolved.is_whole &&
        !resolved.written->sizes_span.known()) {
      check_blocks(cluster, resolved, report);
    }
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "inferred-block-size",
    .level = Level::warning,
    .summary = "No block size is set, and the first block is shorter than most.",
    .why =
        "Slurm then takes the size of the first block for the base size. A job that would fill one "
        "rack counts as two blocks, and may be split.",
    .releases = behaviour::block_sizes_key,
    .bad = {.slurm_conf = "TopologyPlugin=topology/block\n"
                          "SelectType=select/cons_tres\n"
                          "MaxNodeCount=8\n"
                          "NodeName=n[01-03,05-08]\n"
                          "PartitionName=gpu Nodes=ALL Default=YES\n",
            .topology_conf = "BlockName=rack1 Nodes=n[01-04]\n"
                             "BlockName=rack2 Nodes=n[05-08]\n"},
    .good = {.topology_conf = "BlockName=rack1 Nodes=n[01-04]\n"
                              "BlockName=rack2 Nodes=n[05-08]\n"
                              "BlockSizes=4,8\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::inferred_block_size
