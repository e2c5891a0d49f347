#include "lint/engine/rule.hpp"

namespace slurmtopo::lint::syntax {
namespace {

void check(const Cluster& cluster, Report& report) {
  report.add_problems(cluster, Problem::Kind::syntax);
}

}  // namespace

extern constinit const Rule rule{
    .id = "syntax",
    .level = Level::fatal,
    .summary = "A line is neither Key=Value pairs nor an Include.",
    .why =
        "Slurm refuses the whole file. White space ends a value unless it is quoted, and '#' "
        "starts a comment even inside quotes.",
    .bad = {.slurm_conf = "NodeName=n[01-04] Features=a100, nvlink\n"
                          "PartitionName=gpu Nodes=ALL Default=YES\n"},
    .good = {.slurm_conf = "NodeName=n[01-04] Features=a100,nvlink\n"
                           "PartitionName=gpu Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::syntax
