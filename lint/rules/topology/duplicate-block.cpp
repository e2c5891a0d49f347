#include "lint/engine/rule.hpp"
#include "lint/rules/topology/shared/topologies.hpp"
#include "model/releases/topology.hpp"

namespace slurmtopo::lint::duplicate_block {
namespace {

void check(const Cluster& cluster, Report& report) {
  report_duplicate_units(cluster, TopologyKind::block,
                         "rename one block, or join their nodes if they are one rack", report);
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
