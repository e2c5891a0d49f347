#include <fmt/format.h>

#include <algorithm>

#include "lint/rules/gpu/shared/gres_checks.hpp"
#include "lint/rules/nodes/shared/needed_memory.hpp"
#include "model/cluster/settings.hpp"
#include "parsers/hardware/node_captures.hpp"
#include "parsers/hostlist/fold.hpp"

namespace slurmtopo::lint::node_hardware {
namespace {

std::uint32_t threads_of(const CpuLayout& layout) {
  return layout.cores() * layout.threads_per_core;
}

Span first_span(const Entry& entry, std::initializer_list<Key> keys) {
  for (const Key key : keys) {
    if (const Field* field = entry.find(key)) return field->span;
  }
  return entry.record->head().span;
}

void check_kind(const Cluster& cluster, const NodeKind& kind, Report& report) {
  const double needed = needed_memory(cluster, kind);
  NodeSet low_memory;
  NodeSet low_cpus;
  std::uint64_t least_memory = kind.real_memory;
  CpuLayout smallest = kind.layout;
  for (const NodeId node : kind.nodes) {
    const auto* capture = cluster.derived<NodeCaptures>().slurmd_reports[node];
    if (capture == nullptr) continue;
    const auto& [layout, memory, gres] = capture->facts;
    if (static_cast<double>(memory) < needed) low_memory.add(node);
    // slurmd reports the layout of slurm.conf, unless it has fewer CPUs.
    if (threads_of(layout) < kind.layout.cpus) low_cpus.add(node);
    least_memory = std::min(least_memory, memory);
    if (threads_of(layout) < threads_of(smallest)) smallest = layout;
  }
  if (!low_memory.empty()) {
    report.add(
        {.span = first_span(cluster.line_of(low_memory.front()).entry, {"RealMemory"}),
         .message = fmt::format("RealMemory is {}, but slurmd -C shows as little as {} on {}",
                                kind.real_memory, least_memory, fold_briefly(low_memory, cluster)),
         .nodes = std::move(low_memory),
         .effect = "the nodes are drained for low RealMemory",
         .help =
             fmt::format("set it a little below {}: a new kernel may leave less", least_memory)});
  }
  if (!low_cpus.empty()) {
    report.add(
        {.span = first_span(cluster.line_of(low_cpus.front()).entry, {"CPUs", "CoresPerSocket"}),
         .message = fmt::format("slurm.conf has {}, but slurmd -C shows as few as {} on {}",
                                counted(kind.layout.cpus, "CPU"), threads_of(smallest),
                                fold_briefly(low_cpus, cluster)),
         .nodes = std::move(low_cpus),
         .effect = "the nodes are drained for low CPUs",
         .help = fmt::format("give them CPUs={} Sockets={} CoresPerSocket={} ThreadsPerCore={}",
                             threads_of(smallest), smallest.sockets, smallest.cores_per_socket,
                             smallest.threads_per_core)});
  }
}

void check(const Cluster& cluster, Report& report) {
  if (!cluster.site.hardware || Values(cluster)["SlurmdParameters"].has("config_overrides")) return;
  for (const NodeKind& kind : cluster.node_kinds) check_kind(cluster, kind, report);
}

}  // namespace

extern constinit const Rule rule{
    .id = "node-hardware",
    .level = Level::error,
    .summary = "slurm.conf gives a node more memory or CPUs than it has.",
    .why =
        "When its slurmd reports less, the controller drains the node. lint sees that in saved "
        "output of slurmd -C (--slurmd-c). SlurmdParameters=config_overrides turns the comparison "
        "off.",
    .varies_by_run = true,
    .bad = {.slurm_conf = "NodeName=n1 Sockets=2 CoresPerSocket=8 RealMemory=64000\n"
                          "PartitionName=all Nodes=ALL Default=YES\n",
            .other_name = "slurmd-C.txt",
            .other = "NodeName=n1 CPUs=16 Boards=1 SocketsPerBoard=2 CoresPerSocket=8 "
                     "ThreadsPerCore=1 RealMemory=63850\n"},
    .good = {.slurm_conf = "NodeName=n1 Sockets=2 CoresPerSocket=8 RealMemory=63000\n"
                           "PartitionName=all Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::node_hardware
