#include "tools/why/queue.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <tuple>

#include "model/base/text.hpp"
#include "model/cluster/values.hpp"
#include "model/jobs/admission/rules.hpp"
#include "parsers/scontrol/live_jobs.hpp"

// Follows `sort_job_queue2` and `_schedule` in slurmctld/job_scheduler.c.
namespace slurmtopo::why {
namespace {

/// Lower goes first: by its partition's tier, its priority and its age.
using Rank = std::tuple<jobs::Count, jobs::Count, std::uint32_t>;

Rank rank_of(jobs::Count tier, const LiveJob* job) {
  if (job == nullptr) return {-tier, 0, 0};
  return {-tier, -jobs::Count{job->priority}, job->number};
}

bool is_first_come_first_served(const Cluster& cluster) {
  const Values values(cluster);
  const auto is_weighted = [&values](Key key) { return values[key].number().value_or(0) > 0; };
  return values["PriorityType"].has("priority/basic") ||
         (values["PriorityWeightTRES"].text.empty() &&
          std::ranges::none_of(
              std::initializer_list<Key>{"PriorityWeightAssoc", "PriorityWeightFairshare",
                                         "PriorityWeightJobSize", "PriorityWeightPartition",
                                         "PriorityWeightQOS"},
              is_weighted));
}

}  // namespace

bool competes_for_nodes(const LiveJob& job) {
  // Where the topology or another partition's job is in the way, Slurm gives a sentence.
  return job.is_pending() && job.priority > 0 &&
         (job.reason == "Resources" || job.reason == "Priority" || job.reason == "None" ||
          job.reason.starts_with("Nodes required") ||
          job.reason.starts_with("Required nodes lack") ||
          job.reason.find(" topology") != std::string::npos);
}

JobsAhead jobs_ahead(const jobs::Explanation& explanation, const LiveJob* queued,
                     std::string_view reservation, const LiveState& live, const Cluster& cluster) {
  const auto& rules = cluster.derived<jobs::Rules>();
  if (explanation.answer.partition == nullptr) return {};
  const jobs::PartitionRules& own = *rules.partition(explanation.answer.partition->name.value);
  const Rank rank = rank_of(own.tier, queued);
  struct Rival {
    bool shares_nodes = false;
    bool has_job_ahead = false;
  };
  std::map<const jobs::PartitionRules*, Rival> rivals;
  NodeSetUnion claimed;
  std::map<Rank, const LiveJob*> ranked;
  for (const LiveJob& job : live.jobs) {
    if (!competes_for_nodes(job) || job.reservation != reservation) continue;
    for (const std::string_view name : split(job.partitions)) {
      const jobs::PartitionRules* partition = rules.partition(name);
      if (partition == nullptr) continue;
      const auto [rival, is_new] = rivals.try_emplace(partition);
      if (is_new) rival->second.shares_nodes = !(partition->nodes & own.nodes).empty();
      const Rank its = rank_of(partition->tier, &job);
      if (!rival->second.shares_nodes || its >= rank || &job == queued) continue;
      // A job that names all its nodes claims only those.
      const NodeSet named = defined_nodes(job.required_nodes, cluster);
      claimed.add(named);
      rival->second.has_job_ahead |= named.size() < job.min_nodes;
      ranked.emplace(its, &job);
    }
  }
  JobsAhead ahead{.is_sure = queued != nullptr || is_first_come_first_served(cluster)};
  std::set<const LiveJob*> listed;
  for (const auto& [its, job] : ranked) {
    if (listed.insert(job).second) ahead.jobs.push_back(job);
  }
  for (const auto& [partition, rival] : rivals) {
    if (rival.has_job_ahead) claimed.add(partition->nodes);
  }
  ahead.claimed = claimed.result();
  return ahead;
}

}  // namespace slurmtopo::why
