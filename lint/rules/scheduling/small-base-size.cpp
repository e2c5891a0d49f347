#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "lint/engine/rule.hpp"
#include "model/base/text.hpp"
#include "model/releases/topology.hpp"
#include "model/topology/block_sizes.hpp"
#include "model/topology/resolved.hpp"

namespace slurmtopo::lint::small_base_size {
namespace {

void check(const Cluster& cluster, Report& report) {
  for (const ResolvedTopology& blocks : resolved_topologies(cluster)) {
    const Topology& written = *blocks.written;
    if (!loads_blocks_as_written(cluster, blocks) || written.sizes.empty()) continue;
    const std::uint32_t base = blocks.base_size;
    const std::uint32_t usual = usual_size_of(blocks.units);
    // Spare nodes make a block a little larger, and a smaller rack may need this base size.
    const auto needs_base = [base](const ResolvedUnit& block) {
      return !block.nodes.empty() && block.nodes.size() <= base;
    };
    if (usual / 2 < base || blocks.covered.size() <= usual ||
        std::ranges::any_of(blocks.units, needs_base)) {
      continue;
    }
    const std::uint32_t job = std::bit_floor(usual);
    report.add({
        .span = written.sizes.front().span,
        .message = fmt::format("the base block size is {}, but most blocks have {}", base,
                               counted(usual, "node")),
        .effect = fmt::format("-N {} fits in one block, but when some nodes are busy or drained "
                              "Slurm may split it over several, and so over NVLink domains",
                              job),
        .help = fmt::format("make {} the first block size; jobs that may be split can ask for a "
                            "--segment",
                            usual),
    });
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "small-base-size",
    .level = Level::warning,
    .summary = "The base block size is half of a block or less.",
    .why =
        "Slurm keeps a job in one block only up to the base size. A larger job may be split even "
        "though one block, which is one NVLink domain, could hold it.",
    .releases = behaviour::block_plugin,
    .bad = {.topology_conf = "BlockName=rack1 Nodes=n[01-18]\n"
                             "BlockName=rack2 Nodes=n[19-36]\n"
                             "BlockSizes=9\n"},
    .good = {.topology_conf = "BlockName=rack1 Nodes=n[01-18]\n"
                              "BlockName=rack2 Nodes=n[19-36]\n"
                              "BlockSizes=18\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::small_base_size
