#include "model/jobs/doubts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/base/text.hpp"
#include "model/cluster/values.hpp"
#include "model/gpu/gres.hpp"

namespace slurmtopo::jobs {
namespace {

bool has_option(const JobRequest& job, OtherOption::Effect effect) {
  return std::ranges::count(job.others, effect, &OtherOption::effect) > 0;
}

bool asks_for(const Demand& demand, const auto& is_wanted) {
  return std::ranges::any_of(demand.gres, is_wanted);
}

/// What could let a job in that the model turns away.
std::string_view hope_for(const Rules& rules, const State& state, const JobRequest& job,
                          const Answer& answer) {
  const Cause cause = answer.root().cause;
  if (cause == Cause::invalid_options || cause == Cause::held) return {};
  const bool lifts_limit =
      cause == Cause::time_limit || cause == Cause::most_nodes || cause == Cause::least_nodes;
  if (lifts_limit && rules.has_database && !job.qos.empty()) {
    return "a flag of its QOS may override the partition's limit";
  }
  const bool fills_in = job.partitions.empty() || cause == Cause::no_such_partition ||
                        cause == Cause::needs_time_limit;
  if (fills_in && !rules.filters.empty())
    return "a job_submit or cli_filter plugin may choose its partition or its limits";
  if (rules.cluster->has_dynamic_nodes() && !state.is_live && cause > Cause::no_such_partition) {
    return "dynamic nodes are not in the files, and only 'why --live' counts them";
  }
  if (rules.takes_any_feature && cause == Cause::no_such_feature)
    return "SchedulerParameters lets a job name a feature that no node has";
  if (std::ranges::count(job.others, "clusters", &OtherOption::name) > 0)
    return "it is for another cluster";
  return {};
}

/// What could stop a job that the model lets start, or start one that it lets wait.
std::string_view risk_for(const Rules& rules, const State& state, const Demand& demand,
                          const Answer& answer) {
  const JobRequest& job = *demand.request;
  const PartitionRules& partition = *rules.partition(answer.partition->name.value);
  if (has_option(job, OtherOption::Effect::foreign))
    return "it has an option that sbatch knows only if a SPANK plugin adds it";
  if (!job.unread.empty()) return "part of the request was not read";
  if (has_option(job, OtherOption::Effect::decisive))
    return "it has an option that slurmtopo does not model";
  if (!job.reservation.empty() && !state.is_live)
    return "only the controller knows its reservation";
  if (std::ranges::any_of(job.licenses, [&](const CountedName& each) {
        return !license_total(rules, state, each.name);
      })) {
    return "one of its licenses can only be defined in slurmdbd";
  }
  if (!partition.why_topology_is_not_modelled.empty()) {
    return partition.why_topology_is_not_modelled;
  }
  const bool binds = job.enforces_binding || rules.enforces_binding;
  if (rules.may_bind_gpus && asks_for(demand, [&](const GresDemand& gres) {
        return gres.per_socket > 0 || (binds && gres.is_gpu());
      })) {
    return "it depends on which cores each GPU is near, which slurmtopo does not model for jobs";
  }
  if (asks_for(demand, [&](const GresDemand& gres) {
        return is_shared_gres(gres.name) && (gres.per_node != 1 || !state.allocations.empty());
      })) {
    return "slurmtopo does not model how shard and mps are divided among GPUs";
  }
  if (state.allocations.empty() || answer.root().cause < Cause::held_by_others) {
    return answer.doubt;
  }
  return rules.preempts ? "it may preempt running jobs" : answer.doubt;
}

void list_partition_keys(const Rules& rules, const Partition& partition,
                         std::vector<std::string>& list) {
  const Values values(*rules.cluster, partition);
  for (const std::string_view key : {"AllowGroups", "AllowAccounts", "DenyAccounts", "AllowQos",
                                     "DenyQos", "AllocNodes", "QOS", "RootOnly"}) {
    const Value value = values[Key(key)];
    if (!value.is_set() || equal_ignoring_case(value.text, "ALL") || value.number() == 0) continue;
    list.push_back(fmt::format("{}={} of partition {}", key, printable(value.text),
                               quote(partition.name.value)));
  }
}

}  // namespace

void add_doubt(const Rules& rules, const State& state, const Submission& submission,
               Answer& answer) {
  if (answer.obstacle.cause == Cause::not_modelled) {
    answer.doubt = answer.obstacle.name;
    answer.verdict = Verdict::unknown;
  } else if (will_start(answer.verdict)) {
    answer.doubt = risk_for(rules, state, submission.demand, answer);
  } else {
    answer.doubt = hope_for(rules, state, *submission.demand.request, answer);
  }
  if (!answer.doubt.empty()) answer.otherwise = std::exchange(answer.verdict, Verdict::unknown);
}

std::vector<std::string> not_checked(const Rules& rules, const State& state,
                                     const Submission& submission) {
  const JobRequest& job = *submission.demand.request;
  std::vector<std::string> list;
  if (rules.has_database) list.emplace_back("QOS and account limits, which slurmdbd holds");
  for (const std::string& plugin : rules.filters) {
    list.push_back(fmt::format("{}, which may change or refuse any job", printable(plugin)));
  }
  for (const PartitionRules* partition : submission.partitions)
    list_partition_keys(rules, *partition->partition, list);
  if (!job.qos.empty()) list.push_back("--qos=" + printable(job.qos));
  if (!job.reservation.empty() && !state.is_live)
    list.push_back("--reservation=" + printable(job.reservation));
  for (const OtherOption& option : job.others) {
    if (option.effect == OtherOption::Effect::none) continue;
    list.push_back(printable(
        fmt::format("--{}{}{}", option.name, option.value ? "=" : "", option.value.value_or(""))));
  }
  list.insert(list.end(), job.unread.begin(), job.unread.end());
  if (job.exclusive == Exclusive::mcs && !state.allocations.empty())
    list.emplace_back("the MCS labels of running jobs");
  if (!state.is_live) list.emplace_back("running jobs, reservations and nodes that have gone down");
  return list;
}

}  // namespace slurmtopo::jobs
