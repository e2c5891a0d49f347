#include <fmt/format.h>

#include "lint/engine/rule.hpp"
#include "model/releases/topology.hpp"
#include "model/topology/self_placements.hpp"
#include "parsers/hostlist/hostlist.hpp"

namespace slurmtopo::lint::oversized_ring {
namespace {

/// Slurm stops at any name that follows a full ring, defined or not.
bool overflows(const Cluster& cluster, const NodeList& nodes) {
  std::size_t size = 0;
  bool has_more = false;
  expand_hostlist(nodes.text.value, cluster.release, [&](std::string_view name) {
    has_more = size >= ring_positions;
    const auto node = cluster.names.find(name);
    if (!cluster.knows_all_nodes || !node || !nodes.undefined.contains(*node)) ++size;
  });
  return has_more;
}

void check(const Cluster& cluster, Report& report) {
  for (const ResolvedTopology& resolved : resolved_topologies(cluster)) {
    if (resolved.kind() != TopologyKind::ring) continue;
    for (const WrittenUnit& ring : resolved.written->units) {
      if (!overflows(cluster, ring.nodes)) continue;
      report.add({
          .span = ring.nodes.text.span,
          .message = fmt::format("ring {} lists more than {} nodes", quote(ring.name.value),
                                 ring_positions),
          .help = "split it into several rings",
      });
    }
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "oversized-ring",
    .level = Level::fatal,
    .summary = "A ring has more than 16 nodes.",
    .why = "Slurm keeps 16 positions for each ring.",
    .releases = behaviour::ring_and_torus_plugins,
    .bad = {.topology_conf = "RingName=ring1 Nodes=n[01-32]\n"},
    .good = {.topology_conf = "RingName=ring1 Nodes=n[01-16]\n"
                              "RingName=ring2 Nodes=n[17-32]\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::oversized_ring
