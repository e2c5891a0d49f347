#include <fmt/format.h>

#include <unordered_map>

#include "lint/rule.hpp"
#include "model/releases/topology.hpp"

namespace slurmtopo::lint::duplicate_block {
namespace {

void check(const Cluster& cluster, Report& report) {
  for (const Topology* topology : cluster.loaded_topologies()) {
    if (topology->blocks() == nullptr) continue;
    // Slurm compares block names case-sensitively.
    std::unordered_map<std::string_view, Span> seen;
    for (const Block& block : topology->blocks()->blocks) {
      const auto& [name, span] = block.name;
      const auto [first, is_new] = seen.try_emplace(name, span);
      if (is_new) continue;
      // No fix: only the admin knows if this is one rack or two.
      report.add({
          .span = span,
          .message = fmt::format("block {} is defined twice", quote(name)),
          .related = {{first->second, "first defined here"}},
          .help = "rename one block, or join their nodes if they are one rack",
      });
    }
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "duplicate-block",
    .level = Level::fatal,
    .summary = "Two blocks in one topology share a name.",
    .why = "Slurm does not merge them: the controller exits on the second.",
    .releases = behaviour::block_plugin,
    .bad = {.topology_conf = "BlockName=rack1 Nodes=n[01-04]\n"
                             "BlockName=rack1 Nodes=n[05-08]\n"},
    .good = {.topology_conf = "BlockName=rack1 Nodes=n[01-04]\n"
                              "BlockName=rack2 Nodes=n[05-08]\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::duplicate_block
