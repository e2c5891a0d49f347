#include "tools/cli/show/subject.hpp"

#include "model/cluster/settings.hpp"
#include "tools/cli/show/cluster_state.hpp"

namespace slurmtopo::commands {
namespace {

/// Without --partition, one job goes where Slurm would send it: to the last default partition.
std::vector<views::PartitionStatus> partitions_asked_about(const Invocation& invocation,
                                                           const ClusterState& state) {
  const Cluster& cluster = state.cluster();
  std::vector<const Partition*> partitions = named_partitions(invocation, cluster);
  const bool is_survey = partitions.empty() && !invocation.has("nodes");
  if (partitions.empty()) {
    for (const Partition& partition : cluster.partitions) partitions.push_back(&partition);
    const Partition* usual = default_partition(cluster);
    if (usual != nullptr && invocation.has("nodes")) partitions = {usual};
  }
  if (partitions.empty()) {
    throw Error("slurm.conf has no partition, so no job can start", "add a PartitionName line");
  }
  std::vector<views::PartitionStatus> statuses;
  statuses.reserve(partitions.size());
  for (const Partition* partition : partitions)
    statuses.emplace_back(state.status_of(*partition)).is_among_all = is_survey;
  return statuses;
}

Fit verdict_in(const Cluster& cluster, const views::PartitionStatus& status, JobShape job) {
  if (status.state == PartitionState::up) {
    return status.placement(cluster).fits(job);
  }
  return {.outcome = Outcome::cannot_start,
          .reason = "the partition has State=" + std::string(to_string(status.state))};
}

Exit answer_for_job(const Invocation& invocation, const Cluster& cluster,
                    const std::vector<views::PartitionStatus>& partitions, JobShape job) {
  std::vector<views::Answer> answers;
  answers.reserve(partitions.size());
  for (const views::PartitionStatus& status : partitions) {
    answers.push_back({status, verdict_in(cluster, status, job)});
    if (!status.busy) continue;
    views::PartitionStatus now = status;
    now.unavailable = status.unavailable | *status.busy;
    answers.back().now = verdict_in(cluster, now, job);
  }
  Console& console = invocation.console();
  console.print(invocation.value("format") == "json"
                    ? views::answers_json(cluster, job, answers)
                    : views::answers_text(cluster, job, answers, console.palette()));
  const Outcome outcome = views::best_outcome(answers);
  if (outcome == Outcome::unknown) return Exit::bad_input;
  return outcome == Outcome::starts ? Exit::done : Exit::found;
}

}  // namespace

Exit show_capacity(Invocation& invocation) {
  allow_only(invocation, {"partition", "nodes", "segment", "down", "live"}, {"text", "json"});
  if (invocation.operands().size() > 1) {
    throw Error("'show capacity' does not take " + quote(invocation.operands()[1]),
                "name a partition with --partition, and a job's size with --nodes");
  }
  const auto nodes = invocation.count("nodes");
  const auto segment = invocation.count("segment");
  if (segment && !nodes) {
    throw Error("--segment needs --nodes", "without either, every segment size is listed");
  }
  ClusterState state(invocation, invocation.read_whole_config(), ClusterState::Focus::places);
  const Cluster& cluster = state.cluster();
  if (!invocation.has("live")) warn_if_fatal(cluster, invocation.console());
  state.take_down(typed_nodes(invocation, cluster, invocation.values("down"),
                              "--down takes a hostlist, such as 'n[017-018]'"));
  const std::vector<views::PartitionStatus> partitions = partitions_asked_about(invocation, state);
  if (nodes) return answer_for_job(invocation, cluster, partitions, {*nodes, segment.value_or(0)});
  Console& console = invocation.console();
  console.print(invocation.value("format") == "json"
                    ? views::capacity_json(cluster, partitions)
                    : views::capacity_text(cluster, partitions, console.palette()));
  return Exit::done;
}

}  // namespace slurmtopo::commands
