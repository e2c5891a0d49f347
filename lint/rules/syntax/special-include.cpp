#include "lint/rule.hpp"

namespace slurmtopo::lint::special_include {
namespace {

void check(const Cluster& cluster, Report& report) {
  report.add_problems(cluster, Problem::Kind::special_include);
}

}  // namespace

extern constinit const Rule rule{
    .id = "special-include",
    .level = Level::warning,
    .summary = "An Include names a directory, a pipe or a device.",
    .why = "Slurm takes it for an empty file, and logs no error. It does not read the files in a directory.",
    .bad = {.slurm_conf = "NodeName=n[01-04]\n"
"PartitionName=batch Nodes=ALL Default=YES\n"
"Include conf.d\n", .other_name = "conf.d/limits.conf", .other = "MaxJobCount=50000\n"},
    .good = {.slurm_conf = "NodeName=n[01-04]\n"
"PartitionName=batch Nodes=ALL Default=YES\n"
"Include conf.d/limits.conf\n", .other_name = "conf.d/limits.conf", .other = "MaxJobCount=50000\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::special_include
