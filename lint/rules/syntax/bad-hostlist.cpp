#include <set>

#include "lint/rule.hpp"
#include "lint/support/folded_findings.hpp"

namespace slurmtopo::lint::bad_hostlist {
namespace {

void check(const Cluster& cluster, Report& report) {
  std::set<Span> in_node_sets;
  for (const NamedNodeSet& set : cluster.node_sets) {
    if (!set.nodes.is_valid) in_node_sets.insert(set.nodes.text.span);
  }
  FoldedFindings findings;
  for (const Problem& problem : cluster.problems) {
    if (problem.kind != Problem::Kind::bad_hostlist) continue;
    Finding finding{.span = problem.span, .message = problem.message, .help = problem.help};
    const auto next = in_node_sets.upper_bound({problem.span.file, problem.span.begin, ~0U});
    const bool is_in_set = next != in_node_sets.begin() &&
                           std::prev(next)->file == problem.span.file &&
                           std::prev(next)->end >= problem.span.end;
    if (is_in_set) {
      finding.message += ", in a NodeSet";
      finding.given_level = Level::error;
      finding.effect = "the NodeSet gets none of these nodes";
    }
    findings.add(std::move(finding));
  }
  findings.move_to(report);
}

}  // namespace

extern constinit const Rule rule{
    .id = "bad-hostlist",
    .level = Level::fatal,
    .summary = "Slurm refuses a hostlist.",
    .why = "A bracket holds numbers and rising ranges, joined by commas. Text after the last bracket needs Slurm 23.11.",
    .bad = {.slurm_conf = "NodeName=n[04-01]\n"
"PartitionName=batch Nodes=ALL Default=YES\n"},
    .good = {.slurm_conf = "NodeName=n[01-04]\n"
"PartitionName=batch Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::bad_hostlist
