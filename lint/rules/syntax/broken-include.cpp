#include "lint/engine/rule.hpp"

namespace slurmtopo::lint::broken_include {
namespace {

void check(const Cluster& cluster, Report& report) {
  report.add_problems(cluster, Problem::Kind::broken_include);
}

}  // namespace

extern constinit const Rule rule{
    .id = "broken-include",
    .level = Level::fatal,
    .summary = "An Include names a file that Slurm cannot load.",
    .why =
        "Include takes one path, with no quotes and no glob. A relative path starts at the "
        "directory of slurm.conf. The controller waits a minute for a missing file and then exits; "
        "on a cycle it crashes.",
    .bad = {.slurm_conf = "Include conf.d/*.conf\n",
            .other_name = "conf.d/nodes.conf",
            .other = "NodeName=n[01-04]\n"
                     "PartitionName=batch Nodes=ALL Default=YES\n"},
    .good = {.slurm_conf = "Include conf.d/nodes.conf\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::broken_include
