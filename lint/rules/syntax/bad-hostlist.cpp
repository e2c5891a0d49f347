#include <map>
#include <set>

#include "lint/rule.hpp"
#include "lint/support/folded_findings.hpp"
#include "model/releases/config.hpp"

namespace slurmtopo::lint::bad_hostlist {
namespace {

/// The hostlists of NodeSets that Slurm refuses and passes over.
std::set<Span> passed_over(const Cluster& cluster) {
  std::map<std::string_view, Span> broken;
  for (const NamedNodeSet& set : cluster.node_sets) {
    if (!set.nodes.is_valid) broken.emplace(set.name.value, set.nodes.text.span);
  }
  if (!broken.empty() && cluster.release.has(behaviour::bad_node_set_hostlist_crashes)) {
    for (const Partition& partition : cluster.partitions) {
      for (const std::string_view name : split(partition.nodes.text.value, ", ")) broken.erase(name);
    }
  }
  std::set<Span> spans;
  for (const auto& [name, span] : broken) spans.insert(span);
  return spans;
}

bool is_inside(const std::set<Span>& spans, Span part) {
  const auto next = spans.upper_bound({part.file, part.begin, ~0U});
  if (next == spans.begin()) return false;
  return std::prev(next)->file == part.file && std::prev(next)->end >= part.end;
}

void check(const Cluster& cluster, Report& report) {
  const std::set<Span> harmless = passed_over(cluster);
  FoldedFindings findings;
  for (const Problem& problem : cluster.problems) {
    if (problem.kind != Problem::Kind::bad_hostlist) continue;
    Finding finding{.span = problem.span, .message = problem.message, .help = problem.help};
    if (is_inside(harmless, problem.span)) {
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
