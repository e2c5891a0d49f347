#include "lint/engine/rule.hpp"
#include "lint/rules/topology/shared/topologies.hpp"
#include "model/releases/topology.hpp"

namespace slurmtopo::lint::duplicate_ring {
namespace {

void check(const Cluster& cluster, Report& report) {
  for (const TopologyKind kind : {TopologyKind::ring, TopologyKind::torus3d}) {
    report_duplicate_units(cluster, kind, "rename one of them", report);
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "duplicate-ring",
    .level = Level::fatal,
    .summary = "Two rings or two toruses in one topology share a name.",
    .why = "Slurm does not merge them: the controller exits on the second.",
    .releases = behaviour::ring_and_torus_plugins,
    .bad = {.topology_conf = "RingName=ring1 Nodes=n[01-04]\n"
                             "RingName=ring1 Nodes=n[05-08]\n"},
    .good = {.topology_conf = "RingName=ring1 Nodes=n[01-04]\n"
                              "RingName=ring2 Nodes=n[05-08]\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::duplicate_ring
