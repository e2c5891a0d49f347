#include "tools/diff/jobs/prober.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/jobs/reason.hpp"
#include "parsers/jobs/options.hpp"

namespace slurmtopo::plan {
namespace {

using jobs::Cause;
using jobs::Count;
using jobs::JobRequest;
using jobs::Verdict;

/// Effort is counted in nodes looked at.
constexpr Count effort_of_a_question = 200;
constexpr Count effort_for_any_cluster = 8'000'000;
constexpr Count effort_for_a_node = 300;

bool is_sure_failure(const jobs::Answer& answer) {
  return answer.verdict == Verdict::refused || answer.verdict == Verdict::never;
}

Count least_nodes_of(const JobRequest& job) { return job.nodes ? job.nodes->least : 1; }

Rarity rarity_of(const JobRequest& job) {
  if (!job.constraint.text.empty() || !job.required.names.empty()) return Rarity::named;
  if (job.sockets_per_node > 0 || job.cores_per_socket > 0 || job.threads_per_core > 0 ||
      job.cpus_per_node > 0 || job.cpus_per_gpu > 0 || job.memory_per_gpu || job.disk ||
      job.least_time > 0 || job.segment > 0 || job.partitions.size() > 1) {
    return Rarity::special;
  }
  const bool is_plain = to_sbatch_options(job) == to_sbatch_options({.partitions = job.partitions});
  return is_plain ? Rarity::plain : Rarity::ordinary;
}

}  // namespace

void set_nodes(JobRequest& job, Count nodes) { job.nodes = jobs::NodeCount{nodes, nodes}; }

Prober::Prober(const jobs::Scheduler& old, const jobs::Scheduler& now)
    : old_(&old),
      now_(&now),
      effort_(effort_for_any_cluster + (effort_for_a_node * old.cluster().node_count())) {}

void Prober::begin_partition(Count nodes) {
  partition_nodes_ = nodes;
  effort_ -= nodes;
}

Count Prober::grant(Count effort) {
  effort_ += effort;
  return effort / (2 * (effort_of_a_question + partition_nodes_));
}

jobs::Answer Prober::ask(const jobs::Scheduler& scheduler, const JobRequest& job) {
  if (is_spent()) return {.verdict = Verdict::unknown};
  effort_ -= effort_of_a_question + partition_nodes_;
  const jobs::Answer answer = scheduler.ask(job);
  if (!answer.doubt.empty()) doubts_.emplace(answer.doubt);
  return answer;
}

bool Prober::started(const JobRequest& job) { return ask(*old_, job).starts_as_asked(); }

bool Prober::starts(const JobRequest& job) { return ask(*now_, job).verdict == Verdict::starts; }

bool Prober::is_lost(const JobRequest& job) {
  return is_sure_failure(ask(*now_, job)) && started(job);
}

std::optional<JobRequest> Prober::first_lost(JobRequest job, const SetOption& set, Count last,
                                             Count first) {
  if (last < first) return std::nullopt;
  set(job, last);
  if (starts(job)) return std::nullopt;
  while (first < last) {
    const Count middle = first + ((last - first) / 2);
    set(job, middle);
    if (starts(job)) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  set(job, last);
  return is_lost(job) ? std::optional(std::move(job)) : std::nullopt;
}

std::optional<JobRequest> Prober::first_lost_size(JobRequest job) {
  // Under blocks a size may fail while larger ones start, so the small ones are tried in turn.
  constexpr Count small_partition = 64;
  const Count first = least_nodes_of(job);
  const Count last_in_turn = partition_nodes_ <= small_partition ? partition_nodes_ : first;
  for (Count nodes = first; nodes <= last_in_turn; ++nodes) {
    set_nodes(job, nodes);
    if (is_lost(job)) return job;
  }
  return first_lost(std::move(job), set_nodes, partition_nodes_, last_in_turn + 1);
}

Prober::Subject Prober::subject_of(const jobs::Answer& answer) {
  const jobs::Obstacle& root = answer.root();
  const bool is_about_a_node = root.cause == Cause::no_such_node ||
                               root.cause == Cause::outside_partition ||
                               root.cause == Cause::required_node;
  std::string name(is_about_a_node ? "" : root.name);
  if (root.cause == Cause::lacks_gres) name += root.detail;
  return {root.cause, std::move(name), root.asked_at.known()};
}

bool Prober::keep(const std::optional<JobRequest>& job) {
  if (!job) return false;
  const jobs::Answer answer = ask(*now_, *job);
  if (!is_sure_failure(answer) || !started(*job)) return false;
  const Size size{!job->required.names.empty(), least_nodes_of(*job), answer.root().asked};
  const auto [kept, is_new] = kept_.try_emplace(subject_of(answer));
  if (is_new || size < kept->second.first) {
    kept->second = {size,
                    {fmt::to_string(fmt::join(job->partitions, ",")), to_sbatch_options(*job),
                     answer.verdict, jobs::reason_of(answer, now()), rarity_of(*job)}};
  }
  return true;
}

bool Prober::has_example_like(const JobRequest& job) {
  const auto kept = kept_.find(subject_of(ask(*now_, job)));
  return kept != kept_.end() && !kept->second.first.names_nodes && kept->second.first.nodes == 1;
}

std::vector<JobExample> Prober::take_examples() {
  std::vector<JobExample> examples;
  examples.reserve(kept_.size());
  for (auto& [subject, kept] : kept_) examples.push_back(std::move(kept.second));
  kept_.clear();
  return examples;
}

}  // namespace slurmtopo::plan
