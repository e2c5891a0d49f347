#include <fmt/format.h>

#include "lint/rules/gpu/shared/gres_checks.hpp"
#include "parsers/hardware/node_captures.hpp"

namespace slurmtopo::lint::unused_capture {
namespace {

void check_setup(const Cluster& /*cluster*/, const GresSetup& setup, FoldingReport& report) {
  if (setup.affinity.obstacle.empty()) return;
  report.add(setup.nodes,
             {.span = setup.node_line->entry.record->head().span,
              .message = fmt::format("the cores next to the GPUs of {} are not checked",
                                     quote(setup.matrix->origin)),
              .given_level = Level::note,
              .help = fmt::format("{}: {}", setup.affinity.obstacle, setup.affinity.help)});
}

void check(const Cluster& cluster, Report& report) {
  if (!cluster.site.hardware || !cluster.slurm_conf) return;
  for (const std::string_view origin : cluster.derived<NodeCaptures>().unmatched) {
    report.add({.span = {.file = cluster.slurm_conf->file},
                .message = fmt::format("{} does not match any node in slurm.conf", quote(origin)),
                .help = "name its nodes before the file: 'gpu[01-08]=FILE'"});
  }
  check_loaded_setups(cluster, report, check_setup);
}

}  // namespace

extern constinit const Rule rule{
    .id = "unused-capture",
    .level = Level::warning,
    .summary = "Saved output of a node could not be used.",
    .why =
        "The checks that need this output did not run. Either it does not match any node in "
        "slurm.conf, or it does not show which cores are next to the GPUs.",
    .varies_by_run = true,
    .bad = {.slurm_conf = "NodeName=n1 Sockets=2 CoresPerSocket=8 RealMemory=63000\n"
                          "PartitionName=all Nodes=ALL Default=YES\n",
            .other_name = "slurmd-C.txt",
            .other = "NodeName=login CPUs=16 Boards=1 SocketsPerBoard=2 CoresPerSocket=8 "
                     "ThreadsPerCore=1 RealMemory=63850\n"},
    .good = {.other = "NodeName=n1 CPUs=16 Boards=1 SocketsPerBoard=2 CoresPerSocket=8 "
                      "ThreadsPerCore=1 RealMemory=63850\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::unused_capture
