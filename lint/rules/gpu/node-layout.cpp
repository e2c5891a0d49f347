#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "lint/engine/folded_findings.hpp"
#include "lint/engine/rule.hpp"
#include "model/base/number.hpp"
#include "model/base/text.hpp"
#include "model/cluster/values.hpp"
#include "parsers/hardware/node_captures.hpp"

namespace slurmtopo::lint::node_layout {
namespace {

/// slurmd/slurmd/slurmd.c: _read_config
std::optional<Finding> compare_processors(const NodeKind& kind, const CpuLayout& real,
                                          bool splits_sockets) {
  const CpuLayout& own = kind.layout;
  const std::uint32_t threads = real.cores() * real.threads_per_core;
  // More CPUs than there are is node-hardware's. With CPUs alone, slurmd pretends to match.
  const bool has_only_cpus = own.sockets == threads && own.cpus == threads;
  const bool has_same_cores = splits_sockets
                                  ? own.cores() == real.cores()
                                  : own.sockets == real.sockets && own.cores() == real.cores();
  const bool names_sockets =
      kind.entry.find("Sockets") != nullptr || kind.entry.find("SocketsPerBoard") != nullptr;
  if (own.cpus > threads || (has_only_cpus && !names_sockets) ||
      (has_same_cores && own.threads_per_core == real.threads_per_core))
    return std::nullopt;
  const bool is_smaller = own.cpus < threads && own.cpus != real.cores();
  std::string effect = "slurmd logs an error, and tasks can be bound to the wrong cores";
  if (has_only_cpus) effect = "Slurm does not know which CPUs share a core or a socket";
  if (is_smaller) effect = fmt::format("jobs get only {} of the {} CPUs", own.cpus, threads);
  return Finding{
      .message = fmt::format("slurm.conf has {} x {} x {} sockets, cores and threads, but slurmd "
                             "-C shows {} x {} x {}",
                             own.sockets, own.cores_per_socket, own.threads_per_core, real.sockets,
                             real.cores_per_socket, real.threads_per_core),
      .given_level = has_only_cpus && real.threads_per_core == 1 ? Level::note : Level::warning,
      .effect = effect,
      .help = fmt::format("give the nodes Sockets={} CoresPerSocket={} ThreadsPerCore={}{}",
                          real.sockets, real.cores_per_socket, real.threads_per_core,
                          real.threads_per_core == 1
                              ? ""
                              : fmt::format(", and CPUs={} to schedule only cores", real.cores()))};
}

void check_kind(const Cluster& cluster, const NodeKind& kind, FoldedFindings& findings) {
  const auto& reports = cluster.derived<NodeCaptures>().slurmd_reports;
  std::map<CpuLayout, NodeSet> by_layout;
  NodeSet roomy;
  NodeSet full;
  std::uint64_t least_memory = unlimited;
  for (const NodeId node : kind.nodes) {
    if (reports[node] == nullptr) continue;
    const SlurmdReport& real = reports[node]->facts;
    by_layout[real.layout].add(node);
    if (kind.job_memory == real.real_memory) full.add(node);
    if (kind.real_memory >= real.real_memory / 2) continue;
    roomy.add(node);
    least_memory = std::min(least_memory, real.real_memory);
  }
  if (by_layout.empty()) return;
  // These make slurmd count other sockets than a slurmd -C without the config does.
  const auto splits_sockets = [](const Value& words) {
    return contains_ignoring_case(words.text, "_as_socket") ||
           contains_ignoring_case(words.text, "Ignore_NUMA");
  };
  const bool is_split = splits_sockets(Values(cluster)["SlurmdParameters"]) ||
                        splits_sockets(Values(cluster)["SchedulerParameters"]) ||
                        splits_sockets(Values(cluster, kind)["Parameters"]);
  for (auto& [layout, nodes] : by_layout) {
    std::optional<Finding> finding = compare_processors(kind, layout, is_split);
    if (!finding) continue;
    finding->span = cluster.line_of(nodes.front()).entry.record->head().span;
    finding->nodes = std::move(nodes);
    findings.add(std::move(*finding));
  }
  if (kind.entry.find("RealMemory") == nullptr) return;
  if (!full.empty()) {
    findings.add({.span = cluster.line_of(full.front()).entry.find("RealMemory")->span,
                  .message = "RealMemory is the full amount that slurmd -C shows",
                  .given_level = Level::note,
                  .nodes = std::move(full),
                  .effect = "jobs can leave no memory for the system, and the nodes are drained if "
                            "a new kernel reports a little less",
                  .help = "lower it a little, or keep some back with MemSpecLimit"});
  }
  if (roomy.empty()) return;
  findings.add({.span = cluster.line_of(roomy.front()).entry.find("RealMemory")->span,
                .message = fmt::format("RealMemory is {}, but slurmd -C shows {} or more",
                                       kind.real_memory, least_memory),
                .nodes = std::move(roomy),
                .effect = "jobs cannot use more than half of the memory",
                .help = fmt::format("set it a little below {}", least_memory)});
}

void check(const Cluster& cluster, Report& report) {
  if (!cluster.site.hardware || Values(cluster)["SlurmdParameters"].has("config_overrides")) return;
  FoldedFindings findings;
  for (const NodeKind& kind : cluster.node_kinds) check_kind(cluster, kind, findings);
  findings.move_to(report);
}

}  // namespace

extern constinit const Rule rule{
    .id = "node-layout",
    .level = Level::warning,
    .summary = "A node's definition is smaller than its hardware, or has a different layout.",
    .why =
        "The controller schedules what slurm.conf says, so the rest is never used, and slurmd "
        "binds tasks by the wrong layout. lint sees that in saved output of slurmd -C "
        "(--slurmd-c). It accepts CPUs alone, CPUs that count cores, and a RealMemory of at least "
        "half. SlurmdParameters=config_overrides turns the comparison off.",
    .varies_by_run = true,
    .bad = {.slurm_conf = "DefMemPerCPU=4000\n"
                          "NodeName=n1 Sockets=1 CoresPerSocket=8 RealMemory=64000\n"
                          "PartitionName=batch Nodes=ALL Default=YES\n",
            .other_name = "slurmd-C.txt",
            .other = "NodeName=n1 CPUs=16 Boards=1 SocketsPerBoard=2 CoresPerSocket=8 "
                     "ThreadsPerCore=1 RealMemory=64200\n"},
    .good = {.slurm_conf = "DefMemPerCPU=4000\n"
                           "NodeName=n1 Sockets=2 CoresPerSocket=8 RealMemory=64000\n"
                           "PartitionName=batch Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::node_layout
