#include "lint/rule.hpp"

namespace slurmtopo::lint::unreadable_include {
namespace {

void check(const Cluster& cluster, Report& report) {
  for (const Problem& problem : cluster.problems) {
    if (problem.kind != Problem::Kind::unreadable_include) continue;
    report.add({.span = problem.span,
                .message = problem.message,
                .effect = "lint skips that file, and the checks for undefined nodes and missing "
                          "keys; slurmctld will not start if it cannot read it either",
                .help = problem.help});
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "unreadable-include",
    .level = Level::warning,
    .summary = "An Include cannot be read here, so some checks are skipped.",
    .why = "The file may well be there on the controller. Without it, lint cannot tell whether a node, a partition or a key is missing.",
    .bad = {.slurm_conf = "Include /srv/slurm/nodes.conf\n"},
    .good = {.slurm_conf = "Include /etc/slurm/nodes.conf\n", .other_name = "nodes.conf", .other = "NodeName=n[01-04]\n"
"PartitionName=batch Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::unreadable_include
