#include "tools/apply/job_harm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "model/base/text.hpp"
#include "model/cluster/feature_index.hpp"
#include "model/cluster/settings.hpp"
#include "model/gpu/node_gres.hpp"
#include "model/jobs/reason.hpp"
#include "parsers/hostlist/fold.hpp"
#include "parsers/hostlist/hostlist.hpp"
#include "parsers/scontrol/live_cluster.hpp"
#include "parsers/scontrol/live_jobs.hpp"
#include "tools/apply/partition_changes.hpp"

namespace slurmtopo::apply {
namespace {

using jobs::JobRequest;
using jobs::Verdict;

NodeSet nodes_with_gres(const Cluster& cluster, const jobs::CountedName& wanted) {
  const auto type =
      wanted.type.empty() ? std::nullopt : std::optional<std::string_view>(wanted.type);
  NodeSetUnion nodes;
  for (const NodeKind& kind : cluster.node_kinds) {
    if (count_of(cluster.derived<NodeGres>().of(kind), wanted.name, type) > 0)
      nodes.add(kind.nodes);
  }
  return nodes.result();
}

void for_each_gres(JobRequest& request, const auto& visit) {
  for (auto* items : {&request.gres, &request.gpus, &request.gpus_per_node,
                      &request.gpus_per_socket, &request.gres_per_task}) {
    std::ranges::for_each(*items, visit);
  }
}

ConstraintMatch match_anywhere(const jobs::Features& features, const Cluster& cluster) {
  const auto& index = cluster.derived<FeatureIndex>();
  return match_constraint(
      features.constraint, [&index](std::string_view name) { return index.find(name); },
      cluster.all_nodes());
}

/// Only the change takes a node out of service: one that is down comes back.
jobs::State idle_state(Cluster& cluster, const PlannedChange& change) {
  std::ranges::for_each(cluster.partitions, ignore_drain);
  jobs::State state{.is_live = true};
  const NodeSet retired_before = unavailable_nodes(change.before);
  NodeSetUnion resumed;
  for (const LiveNode& node : change.live->nodes) {
    const auto was = change.before.find_node(node.name);
    const auto id = cluster.find_node(node.name);
    if (was && id && retired_before.contains(*was) && is_available(node.condition()))
      resumed.add(*id);
  }
  state.unavailable = unavailable_nodes(cluster) - resumed.result();
  for (const LiveReservation& each : change.live->reservations) {
    const bool binds = !each.nodes.empty() && !each.has("FLEX") && !each.has("ANY_NODES");
    state.reservations.push_back(
        {each.name, binds ? defined_nodes(each.nodes, cluster) : cluster.all_nodes()});
  }
  for (const LiveLicense& license : change.live->licenses) {
    if (license.is_remote)
      state.licenses.push_back({license.name, static_cast<jobs::Count>(license.total)});
  }
  return state;
}

/// The nodes that slurm.conf has kept jobs off so far are no loss.
std::unique_ptr<Cluster> as_it_runs(const PlannedChange& change) {
  // A topology that the controller has not loaded is left out.
  const Overlay loaded(change.runs_deployed_topology ? &change.deployed_files : nullptr);
  auto running = running_cluster(change.before, loaded, *change.live);
  for (const NodeId node : unavailable_nodes(change.before)) {
    if (const auto id = running->find_node(change.before.names[node]))
      running->down_nodes[*id] = NodeState::down;
  }
  return running;
}

/// Slurm has accepted the job, so options that seem invalid were only not understood here.
jobs::Answer ask_queued(const jobs::Scheduler& scheduler, const JobRequest& request) {
  const jobs::Answer answer = scheduler.ask(request);
  if (answer.obstacle.cause != jobs::Cause::invalid_options) return answer;
  return {.verdict = Verdict::unknown, .doubt = "slurmtopo cannot parse its request"};
}

/// Slurm 26.05 may start a job with fewer GPUs than it asks for.
bool can_start(const jobs::Answer& answer) {
  return will_start(answer.verdict == Verdict::unknown ? answer.otherwise : answer.verdict) &&
         answer.obstacle.cause != jobs::Cause::starts_short;
}

}  // namespace

std::vector<std::string> undefined_nodes_of(const LiveJob& job, const Cluster& cluster) {
  std::vector<std::string> names;
  expand_hostlist(job.is_pending() ? job.required_nodes : job.nodes, cluster.release,
                  [&](std::string_view name) {
                    if (!cluster.find_node(name)) names.emplace_back(name);
                  });
  return names;
}

JobHarm::Side::Side(std::unique_ptr<Cluster> read, const PlannedChange& change)
    : cluster(std::move(read)), scheduler(*cluster, idle_state(*cluster, change)) {}

JobHarm::JobHarm(const PlannedChange& change)
    : running_(as_it_runs(change), change),
      deployed_(with_dynamic_nodes(change.before, change.deployed_files, change.live->nodes),
                change),
      coming_(with_dynamic_nodes(change.after, change.proposal.files, change.live->nodes), change) {
}

std::optional<std::string> JobHarm::to(const LiveJob& job) {
  const Cluster& coming = *coming_.cluster;
  auto gone = undefined_nodes_of(job, coming);
  // An old controller lists no dynamic node that is powered down.
  std::erase_if(gone, [&](const std::string& name) {
    return coming.has_dynamic_nodes() && !running_.cluster->find_node(name) &&
           !deployed_.cluster->find_node(name);
  });
  if (!gone.empty() && coming.knows_all_nodes) {
    const std::vector<std::string_view> names(gone.begin(), gone.end());
    return fold_briefly(names, coming.release) + " would be removed";
  }
  std::vector<std::string> key = job.options;
  key.insert(key.end(), {job.partitions, job.reason, job.user, job.account, job.qos});
  const auto [entry, is_new] = by_request_.try_emplace(std::move(key));
  std::optional<std::string>& harm = entry->second;
  if (!is_new) return harm;
  harm = lost_names(job);
  if (harm) return harm;
  JobRequest request = request_of(job, coming);
  drop_guessed_nodes(request, running_.scheduler);
  // Its QOS may lift a limit of the partition, unless Slurm has said otherwise.
  if (!job.reason.starts_with("Partition")) request.qos = job.qos;
  harm = to_waiting(job, request);
  for (const JobRequest& possible : with_hidden_segments(request, *running_.cluster)) {
    if (harm) break;
    if (const auto reason = to_waiting(job, possible)) {
      harm = fmt::format("it may have --segment={}, which this release does not show, and then {}",
                         possible.segment, *reason);
    }
  }
  if (harm || !has_default_memory(request, *running_.cluster)) return harm;
  request.memory_per_node = request.memory_per_cpu = std::nullopt;
  return harm = to_waiting(job, request);
}

/// What Slurm looks up again when it loads the job.
std::optional<std::string> JobHarm::lost_names(const LiveJob& job) const {
  const Cluster& running = *running_.cluster;
  const Cluster& coming = *coming_.cluster;
  for (const std::string_view name : split(job.partitions)) {
    if (coming.find_partition(name) == nullptr && running.find_partition(name) != nullptr &&
        !keeps_live_partitions(coming)) {
      return fmt::format("partition {} would be removed", quote(name));
    }
  }
  // With a plugin for them, nodes report features that the files do not have.
  const Cluster& before =
      coming.setting("NodeFeaturesPlugins") != nullptr ? *deployed_.cluster : running;
  JobRequest request = request_of(job, coming);
  for (const jobs::Features* features : {&request.constraint, &request.prefer}) {
    if (features->text.empty()) continue;
    for (const std::string& feature : match_anywhere(*features, coming).unknown_features) {
      if (before.derived<FeatureIndex>().find(feature) != nullptr) {
        return "no node would have the feature " + quote(feature);
      }
    }
  }
  std::optional<std::string> harm;
  request = for_files(std::move(request));
  for_each_gres(request, [&](const jobs::CountedName& gres) {
    if (nodes_with_gres(coming, gres).empty() && !nodes_with_gres(running, gres).empty()) {
      harm = "no node would have " +
             quote(gres.type.empty() ? gres.name : gres.name + ":" + gres.type);
    }
  });
  return harm;
}

/// The files lack the features and GPU types that nodes report themselves. In their place, the job
/// is kept to the nodes that have them now.
JobRequest JobHarm::for_files(JobRequest request) const {
  const Cluster& running = *running_.cluster;
  const Cluster& deployed = *deployed_.cluster;
  const auto keep_to = [&](const NodeSet& nodes) {
    for (const NodeId node : running.all_nodes() - nodes) {
      const std::string_view name = running.names[node];
      if (coming_.cluster->find_node(name) && deployed.find_node(name))
        request.excluded.names.emplace_back(name);
    }
  };
  const auto is_reported = [&](const jobs::Features& features) {
    return !features.text.empty() && deployed.setting("NodeFeaturesPlugins") != nullptr &&
           !match_anywhere(features, deployed).unknown_features.empty();
  };
  if (is_reported(request.prefer)) request.prefer = {};
  if (is_reported(request.constraint)) {
    keep_to(match_anywhere(request.constraint, running).nodes);
    request.constraint = {};
  }
  for_each_gres(request, [&](jobs::CountedName& gres) {
    if (gres.type.empty() || !nodes_with_gres(deployed, gres).empty()) return;
    const bool has_untyped = std::ranges::any_of(deployed.node_kinds, [&](const NodeKind& kind) {
      return count_of(deployed.derived<NodeGres>().of(kind), gres.name, "") > 0;
    });
    if (!has_untyped) return;
    keep_to(nodes_with_gres(running, gres));
    gres.type.clear();
  });
  return request;
}

/// A job that is in the queue needs only one of its partitions, whatever `EnforcePartLimits` says.
std::optional<std::string> JobHarm::to_waiting(const LiveJob& job, const JobRequest& request) {
  JobRequest live = request;
  JobRequest written = for_files(request);
  std::optional<std::string> harm;
  for (const std::string_view name : split(job.partitions)) {
    live.partitions = written.partitions = {std::string(name)};
    // A partition that `ReconfigFlags` keeps is not in the files.
    const bool is_kept =
        keeps_live_partitions(*coming_.cluster) && coming_.cluster->find_partition(name) == nullptr;
    jobs::Answer after = ask_queued(coming_.scheduler, written);
    if (is_kept)
      after = {.verdict = Verdict::unknown, .doubt = "its partition is not in slurm.conf"};
    const auto barred = why_barred(job, name, *running_.cluster, *coming_.cluster);
    if (!barred && after.verdict != Verdict::unknown && can_start(after)) return std::nullopt;
    const jobs::Answer before = ask_queued(running_.scheduler, live);
    const bool could_start = can_start(before) || can_start(deployed_.scheduler.ask(written));
    if (!could_start && before.verdict != Verdict::unknown) continue;
    const bool is_ruled_out = !can_start(after) && (after.verdict != Verdict::unknown ||
                                                    after.otherwise != Verdict::unknown);
    if (barred) {
      harm = barred;
    } else if (could_start && is_ruled_out) {
      harm = jobs::reason_of(after, *coming_.cluster);
    } else if (const std::string& change = change_to(live.partitions[0]); !change.empty()) {
      harm = fmt::format("{}, and slurmtopo cannot tell how that affects the job: {}", change,
                         after.doubt.empty() ? before.doubt : after.doubt);
    } else if (could_start) {
      return std::nullopt;
    }
  }
  return harm;
}

const std::string& JobHarm::change_to(const std::string& partition) {
  const auto [entry, is_new] = changes_by_partition_.try_emplace(partition);
  if (is_new)
    entry->second =
        change_for_jobs(partition, *running_.cluster, *deployed_.cluster, *coming_.cluster);
  return entry->second;
}

}  // namespace slurmtopo::apply
