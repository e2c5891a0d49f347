#include "lint/engine/rule.hpp"
#include "lint/rules/topology/shared/topologies.hpp"

namespace slurmtopo::lint::duplicate_switch {
namespace {

void check(const Cluster& cluster, Report& report) {
  report_duplicate_units(cluster, TopologyKind::tree,
                         "rename one switch, or list all its children in one place", report);
}

}  // namespace

extern constinit const Rule rule{
    .id = "duplicate-switch",
    .level = Level::fatal,
    .summary = "Two switches in one tree share a name.",
    .why = "Slurm does not merge them: the controller exits on the second.",
    .bad = {.topology_conf = "SwitchName=leaf1 Nodes=n[01-04]\n"
                             "SwitchName=leaf1 Nodes=n[05-08]\n"},
    .good = {.topology_conf = "SwitchName=leaf1 Nodes=n[01-04]\n"
                              "SwitchName=leaf2 Nodes=n[05-08]\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::duplicate_switch
