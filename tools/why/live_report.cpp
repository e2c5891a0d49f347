#include "tools/why/live_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "model/base/text.hpp"
#include "model/jobs/admission/rules.hpp"
#include "model/jobs/doubts.hpp"
#include "model/jobs/reason.hpp"
#include "model/topology/resolved.hpp"

namespace slurmtopo::why {
namespace {

using jobs::Verdict;

/// Without the defaults that Slurm has filled in.
jobs::JobRequest as_submitted(const LiveJob& job, const Cluster& cluster) {
  jobs::JobRequest request = request_of(job, cluster);
  if (has_default_memory(request, cluster))
    request.memory_per_node = request.memory_per_cpu = std::nullopt;
  const jobs::PartitionRules* first =
      request.partitions.size() == 1
          ? cluster.derived<jobs::Rules>().partition(request.partitions[0])
          : nullptr;
  if (first != nullptr &&
      request.time_limit == first->default_time.value_or(first->most_time).value)
    request.time_limit = 0;
  drop_guessed_nodes(request, jobs::Scheduler(cluster));
  // Its QOS may lift a limit of the partition, unless Slurm has said otherwise.
  if (competes_for_nodes(job) && job.qos != "normal") request.qos = job.qos;
  return request;
}

Room room_for(const jobs::Explanation& explanation, const LiveCluster& controller,
              const jobs::State& state) {
  const Cluster& cluster = controller.cluster;
  const Partition& partition = *explanation.answer.partition;
  Room room{.idle = partition.nodes.defined - state.unavailable -
                    busy_nodes(controller.live.nodes, cluster)};
  for (const jobs::PartitionTrace& trace : explanation.partitions) {
    if (trace.answer.partition == &partition)
      room.usable = union_of(trace.usable, &jobs::UsableNodes::nodes);
  }
  const Topology* written = cluster.topology_of(partition);
  if (written == nullptr) return room;
  const ResolvedTopology& topology = resolve(cluster, *written);
  for (UnitNodes& rack : topology.racks.divide(room.usable)) {
    room.noun = topology.noun();
    room.racks.emplace_back(topology.units[rack.unit].name, std::move(rack.nodes));
  }
  std::ranges::stable_sort(room.racks, std::greater{},
                           [](const auto& rack) { return rack.second.size(); });
  return room;
}

bool lacks_nodes(const jobs::Answer& answer) {
  const jobs::Cause cause = answer.obstacle.cause;
  return cause != jobs::Cause::licenses_in_use && cause != jobs::Cause::held;
}

}  // namespace

LiveReport::LiveReport(const LiveJob& job, const LiveCluster& at)
    : LiveReport(as_submitted(job, at.cluster), &job, at) {}

LiveReport::LiveReport(jobs::JobRequest job, const LiveJob* in_queue, const LiveCluster& at)
    : controller(&at),
      queued(in_queue),
      request(std::move(job)),
      occupancy(occupancy_for(request, at.live, at.cluster, at.now)),
      scheduler(at.cluster, occupancy.state()),
      report(request, scheduler) {
  jobs::Explanation& explanation = report.explanation;

  if (explanation.answer.verdict == Verdict::waits) {
    if (lacks_nodes(explanation.answer)) room = room_for(explanation, at, occupancy.rest);
    blockers = find_blockers(request, explanation, occupancy, at.cluster);
    blockers.are_fewest &= explanation.answer.doubt.empty();
    for (const std::size_t place : blockers.holders)
      report.blocking_jobs.push_back(occupancy.holders[place].job->number);
  }
  explanation.not_checked.insert(explanation.not_checked.end(), at.not_checked.begin(),
                                 at.not_checked.end());
  if (at.live.config.hides("jobs")) {
    explanation.not_checked.emplace_back(
        "other users' waiting jobs, and which jobs use the nodes: PrivateData hides them");
  }
  if (at.live.config.hides("reservations")) {
    explanation.not_checked.emplace_back(
        "other users' reservations that have not begun: PrivateData hides them");
  }
  consider_reservations();
  if (queued == nullptr || competes_for_nodes(*queued)) consider_queue();
  if (queued != nullptr) {
    consider_hidden_segment();
    consider_reason();
  }
}

void LiveReport::consider_hidden_segment() {
  const auto possible = with_hidden_segments(request, controller->cluster);
  if (possible.empty()) return;
  report.explanation.not_checked.emplace_back(
      "any --segment of the job, which this release does not show; give its options to 'why "
      "--live'");
  const auto helps = [&](const jobs::JobRequest& job) {
    return will_start(scheduler.ask(job).verdict);
  };
  if (!will_start(report.explanation.answer.verdict) && std::ranges::any_of(possible, helps))
    settle(Verdict::unknown,
           "it can start only if it has a --segment. Without one, " + report.reason);
}

void LiveReport::settle(Verdict verdict, std::string reason) {
  report.explanation.answer.verdict = verdict;
  report.reason = std::move(reason);
  if (verdict != Verdict::starts) report.explanation.nodes = {};
}

void LiveReport::consider_reservations() {
  const Verdict verdict = report.explanation.answer.verdict;
  const auto doubt = [&](const std::string& text) {
    settle(Verdict::unknown, fmt::format("{}. Apart from that, the verdict is '{}': {}", text,
                                         jobs::to_string(verdict), report.reason));
  };
  for (const LiveReservation& each : controller->live.reservations) {
    const bool is_own = each.name == request.reservation;
    if (is_own && queued == nullptr)
      report.explanation.not_checked.push_back("who may use the reservation " + quote(each.name));
    if (is_own && verdict == Verdict::starts && reserves_cores(each, controller->cluster)) {
      doubt("its reservation has only some cores of its nodes");
      return;
    }
    if (verdict == Verdict::waits && request.reservation.empty() && each.is_active &&
        each.has("MAGNETIC") && queued == nullptr) {
      doubt(fmt::format("it may be drawn into the magnetic reservation {}", quote(each.name)));
      return;
    }
  }
}

void LiveReport::consider_queue() {
  const Verdict verdict = report.explanation.answer.verdict;
  ahead = jobs_ahead(report.explanation, queued, request.reservation, controller->live,
                     controller->cluster);
  if (ahead.jobs.empty()) return;
  jobs::State state = occupancy.state();
  state.unavailable = state.unavailable | ahead.claimed;
  const jobs::Scheduler unclaimed(controller->cluster, std::move(state));
  const auto needs_backfill = [&](const jobs::JobRequest& job) {
    return unclaimed.ask(job).verdict != Verdict::starts;
  };
  std::vector<Alternative> sure;
  for (Alternative& each : report.alternatives)
    (needs_backfill(each.request) ? by_backfill : sure).push_back(std::move(each));
  report.alternatives = std::move(sure);
  if (verdict != Verdict::starts && verdict != Verdict::waits) ahead = {};
  if (verdict != Verdict::starts) return;
  if (!needs_backfill(request)) {
    ahead = {};
    report.explanation.nodes = unclaimed.explain(request).nodes;
    return;
  }
  const std::size_t count = ahead.jobs.size();
  const std::string_view are = count == 1 ? "is" : "are";
  settle(
      ahead.is_sure ? Verdict::waits : Verdict::unknown,
      fmt::format("{}, but {} {} ahead of it. Backfill starts it sooner if its time limit lets it "
                  "end before {} the nodes",
                  report.reason, counted(count, "job"), ahead.is_sure ? are : "may be",
                  count == 1 ? "that job needs" : "they need"));
}

/// Only Slurm knows of holds, dependencies and limits. It may not have looked at the nodes yet.
void LiveReport::consider_reason() {
  const LiveJob& job = *queued;
  const Verdict verdict = report.explanation.answer.verdict;
  const std::string of_nodes = report.reason;
  const auto first = [&](Verdict by_itself, const std::string& reason) {
    // No other request gets past it, and no other job's end.
    report.alternatives.clear();
    report.blocking_jobs.clear();
    by_backfill.clear();
    blockers = {};
    settle(by_itself, reason + ". Apart from that, " + of_nodes);
  };
  if (report.explanation.answer.obstacle.cause == jobs::Cause::invalid_options) {
    settle(Verdict::unknown, "scontrol does not show enough of its request");
  } else if (verdict == Verdict::refused || verdict == Verdict::never) {
    settle(Verdict::never, of_nodes);
    return;
  }
  if (job.priority == 0) {
    first(Verdict::waits, fmt::format("it is held ({}) until 'scontrol release {}'",
                                      printable(job.reason), printable(job.id)));
  } else if (job.reason == "DependencyNeverSatisfied") {
    first(Verdict::never,
          fmt::format("its dependency {} can no longer be met", printable(job.dependency)));
  } else if (!job.dependency.empty()) {
    first(Verdict::waits, "it depends on other jobs: " + printable(job.dependency));
  } else if (job.reason == "BeginTime") {
    first(Verdict::waits, "its begin time is in the future");
  } else if (job.reason == "JobArrayTaskLimit") {
    first(Verdict::waits, "its array already runs as many tasks at once as it allows");
  } else if (is_accounting_reason(job.reason)) {
    consider_limits();
    first(is_limit_on_each_job(job.reason) ? Verdict::never : Verdict::waits,
          fmt::format("it is over an accounting limit ({})", printable(job.reason)));
  } else if (verdict == Verdict::starts && job.reason != "None") {
    settle(Verdict::waits,
           fmt::format("{}, but Slurm last gave the reason {}", of_nodes, quote(job.reason)));
  }
}

void LiveReport::consider_limits() {
  std::vector<std::string> partition_qos;
  const std::vector<std::string_view> names = split(queued->partitions);
  for (const LivePartition& partition : controller->live.partitions) {
    if (std::ranges::count(names, partition.name) > 0)
      partition_qos.emplace_back(live_value(partition.values, "QOS"));
  }
  limits = limits_behind(*queued, partition_qos, controller->limits);
  std::erase_if(report.explanation.not_checked,
                [](const std::string& item) { return item.starts_with("QOS and account limits"); });
  if (limits.empty())
    report.explanation.not_checked.emplace_back(
        "the limit's value, which scontrol does not show to this user");
}

}  // namespace slurmtopo::why
