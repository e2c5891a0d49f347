#include <fmt/format.h>

#include <algorithm>

#include "lint/rule.hpp"
#include "lint/support/topologies.hpp"
#include "model/layout.hpp"
#include "model/releases/topology.hpp"
#include "parsers/hostlist.hpp"

namespace slurmtopo::lint::invalid_block_name {
namespace {

/// The block that spoils the name of some aggregate of `level` blocks, or null.
const Block* find_unreadable(const Cluster& cluster, std::span<const Block> blocks,
                             std::size_t level, std::size_t lower_level) {
  // Slurm makes no aggregate of a rest that the level below holds already.
  for (std::size_t first = 0; first + lower_level < blocks.size(); first += level) {
    const auto group = blocks.subspan(first, std::min(level, blocks.size() - first));
    const auto suspect = std::ranges::find_if(group, [](const Block& block) {
      return block.name.value.find_first_of("[]") != std::string_view::npos;
    });
    if (suspect == group.end()) continue;
    std::string names;
    for (const Block& block : group) names += fmt::format("{},", block.name.value);
    names.pop_back();
    if (!check_hostlist(names, cluster.release).has_names()) return &*suspect;
  }
  return nullptr;
}

void check(const Cluster& cluster, Report& report) {
  for (const CheckedTopology& checked : checked_topologies(cluster)) {
    if (checked.kind() != TopologyKind::block) continue;
    const auto& levels = block_layout(cluster, *checked.topology).levels;
    for (std::size_t index = 1; index < levels.size(); ++index) {
      const Block* block = find_unreadable(cluster, checked.topology->blocks()->blocks,
                                           levels[index], levels[index - 1]);
      if (block == nullptr) continue;
      report.add({
          .span = block->name.span,
          .message = fmt::format("the block name {} cannot be read as a hostlist",
                                 quote(block->name.value)),
          .help = "leave brackets out of block names",
      });
      break;
    }
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "invalid-block-name",
    .level = Level::fatal,
    .summary = "The name of a block has a bracket that is no range.",
    .why = "Slurm names each aggregate of blocks by reading their names as one hostlist.",
    .releases = behaviour::block_names_are_folded,
    .bad = {.topology_conf = "BlockName=rack[a] Nodes=n[01-04]\n"
                             "BlockName=rack2 Nodes=n[05-08]\n"},
    .good = {.topology_conf = "BlockName=rack-a Nodes=n[01-04]\n"
                              "BlockName=rack2 Nodes=n[05-08]\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::invalid_block_name
