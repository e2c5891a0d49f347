#include "lint/engine/rule.hpp"

namespace slurmtopo::lint::unused_suppression {

// lint/engine/suppressions.cpp makes its findings, once every other rule has run.
extern constinit const Rule rule{
    .id = "unused-suppression",
    .level = Level::warning,
    .summary = "An ignore comment or setting has no finding to suppress.",
    .why =
        "Either the problem has been fixed, or the comment is on the wrong line. Left in place, it "
        "would hide the next real mistake there. This is not checked for rules whose findings "
        "depend on the host, or on saved output of nodes.",
    .bad = {.slurm_conf = "NodeName=n[01-04]\n"
                          "# slurmtopo: ignore duplicate-block while racks are moved\n"
                          "PartitionName=all Nodes=ALL Default=YES\n"},
    .good = {.slurm_conf = "NodeName=n[01-04]\n"
                           "PartitionName=all Nodes=ALL Default=YES\n"},
};

}  // namespace slurmtopo::lint::unused_suppression
