#include "lint/engine/rule.hpp"

namespace slurmtopo::lint::unreadable_include {
namespace {

void check(const Cluster& cluster, Report& report) {
  for (const Problem& problem : cluster.problems) {
    const bool is_special = problem.kind == Problem::Kind::special_include;
    if (!is_special && problem.kind != Problem::Kind::unreadable_include) continue;
    report.add(
        {.span = problem.span,
         .message = problem.message,
         .given_level = is_special ? Level::error : Level::warning,
         .effect = is_special
                       ? "Slurm treats it as an empty file"
                       : "lint skips that file, and the checks for undefined nodes and missing "
                         "keys; slurmctld will not start if it cannot read it either",
         .help = problem.help});
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "unreadable-include",
    .level = Level::error,
    .summary = "An Include cannot be read here, so some checks are skipped.",
    .why =
        "The file may well be there on the controller. Without it, lint cannot tell whether a "
        "node, a partition or a key is missing, and warns. A directory, pipe or device is an "
        "error: Slurm treats it as an empty file.",
    .varies_by_run = true,
    .bad = {.slurm_conf = "Include /srv/slurm/nodes.conf\n"},
    .good = {.slurm_conf = "Include /etc/slurm/nodes.conf\n",
             .other_name = "nodes.conf",
             .other = "NodeName=n[01-04]\n"
                      "PartitionName=batch Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::unreadable_include
