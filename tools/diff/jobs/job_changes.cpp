#include "tools/diff/jobs/job_changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "model/base/text.hpp"
#include "model/cluster/settings.hpp"
#include "parsers/hostlist/fold.hpp"
#include "tools/diff/jobs/change_scope.hpp"
#include "tools/diff/jobs/probes.hpp"

namespace slurmtopo::plan {
namespace {

using jobs::Count;
using jobs::JobRequest;
using jobs::PartitionRules;
using jobs::Rules;

constexpr Count effort_for_rare_losses = 30'000'000;

void set_time(JobRequest& job, Count minutes) { job.time_limit = minutes; }

Count longest_time(const PartitionRules& partition) {
  constexpr Count ten_years = Count{3650} * 24 * 60;
  return std::min(partition.most_time.value, ten_years);
}

/// The jobs that start with one config and not with the other.
class LossSearch {
 public:
  LossSearch(const jobs::Scheduler& old, const jobs::Scheduler& now, const Diff& diff,
             const ChangeScope& scope)
      : old_(&old),
        now_(&now),
        old_rules_(&old.cluster().derived<Rules>()),
        new_rules_(&now.cluster().derived<Rules>()),
        scope_(&scope),
        prober_(old, now),
        fates_(old.cluster(), now.cluster()),
        was_unavailable_(unavailable_nodes(old.cluster())),
        is_unavailable_(unavailable_nodes(now.cluster())) {
    std::vector<NodeId> touched;
    for (const NodeId node : scope.nodes) {
      if (const auto own = old.cluster().find_node(diff.names[node])) touched.push_back(*own);
    }
    touched_ = NodeSet(std::move(touched));
  }

  /// `spare_effort` goes into jobs that mix options, in partitions where no simpler one is lost.
  std::vector<JobExample> run(std::set<std::string>& not_checked, Count spare_effort) {
    constexpr Count most_for_a_partition = 600'000;
    const std::vector<const Partition*> partitions = touched_partitions();
    effort_for_mixes_ = std::min(most_for_a_partition, spare_effort / (std::ssize(partitions) + 1));
    const Partition* usual = old_rules_->default_partition;
    const Partition* new_usual = new_rules_->default_partition;
    if (usual != nullptr &&
        (new_usual == nullptr || new_usual->name.value != usual->name.value ||
         old_rules_->tries_all_partitions != new_rules_->tries_all_partitions)) {
      search(*usual, {});
    }
    std::vector<std::string_view> left_out;
    for (const Partition* partition : partitions) {
      if (!prober_.is_spent())
        search(*partition, {.partitions = {std::string(partition->name.value)}});
      if (prober_.is_spent()) left_out.push_back(partition->name.value);
    }
    if (!left_out.empty()) {
      not_checked.insert(fmt::format("some jobs of {}, because the search has a time limit",
                                     fold_briefly(left_out, prober_.old().release)));
    }
    for (const std::string& doubt : prober_.doubts()) {
      not_checked.insert("some jobs, where " + doubt);
    }
    std::ranges::stable_sort(examples_, {}, &JobExample::rarity);
    return std::move(examples_);
  }

 private:
  /// In case time runs out, those that change themselves come first.
  [[nodiscard]] std::vector<const Partition*> touched_partitions() const {
    const auto has_changed = [this](const Partition* partition) {
      return scope_->partitions.contains(partition->name.value);
    };
    std::vector<const Partition*> partitions;
    for (const Partition& partition : prober_.old().partitions) {
      // One that is closed may pass its jobs on to any other.
      if (scope_->has_new_rules || scope_->has_new_layout || has_changed(&partition) ||
          partition.state != PartitionState::up || !(partition.nodes.defined & touched_).empty()) {
        partitions.push_back(&partition);
      }
    }
    std::ranges::stable_partition(partitions, has_changed);
    return partitions;
  }

  void search(const Partition& partition, const JobRequest& plain) {
    prober_.begin_partition(partition.nodes.defined.size());
    if (const auto base = smallest_job(partition, plain)) search_from(*base);
    std::ranges::move(prober_.take_examples(), std::back_inserter(examples_));
  }

  /// The first that starts with both configs, of jobs that leave ever less to defaults.
  std::optional<JobRequest> smallest_job(const Partition& partition, JobRequest job) {
    prober_.keep(job);
    Count least = 1;
    for (const Rules* rules : {old_rules_, new_rules_}) {
      const PartitionRules* own = rules->partition(partition.name.value);
      if (own == nullptr || own->least_nodes.value <= least) continue;
      set_nodes(job, least);
      prober_.keep(job);
      least = own->least_nodes.value;
      set_nodes(job, least);
    }
    for (const auto memory : {std::optional<Count>(), std::optional<Count>(1)}) {
      for (const Count time : {0, 1}) {
        job.memory_per_node = memory;
        job.time_limit = time;
        if (!prober_.keep(job) && prober_.started(job) && prober_.starts(job)) return job;
      }
    }
    return std::nullopt;
  }

  void search_from(const JobRequest& base) {
    // `Alternate` and `Default` may send the same job to two partitions.
    const std::string_view was = old_->ask(base).partition->name.value;
    const std::string_view is = now_->ask(base).partition->name.value;
    ProbedPartition partition{.prober = &prober_,
                              .fates = &fates_,
                              .old = old_rules_->partition(was),
                              .now = new_rules_->partition(is),
                              .base = base,
                              .has_new_rules = scope_->has_new_rules || was != is ||
                                               scope_->partitions_with_new_rules.contains(was)};
    partition.old_nodes = partition.old->nodes - was_unavailable_;
    partition.new_nodes = partition.now->nodes - is_unavailable_;
    prober_.begin_partition(partition.old->nodes.size());
    const ResolvedTopology* topology = partition.now->topology;
    partition.samples = fates_.sample(
        partition.old_nodes,
        topology != nullptr ? partition.new_nodes & topology->covered : partition.new_nodes);

    if (!std::exchange(has_probed_cluster_, true)) probe_cluster(base);
    prober_.keep(prober_.first_lost(base, set_time, longest_time(*partition.old)));
    probe_nodes(partition);
    probe_sizes(partition);
    if (partition.has_new_rules && new_rules_->enforce != Rules::Enforce::no) {
      probe_enforced_limits(partition);
    }
    if (!prober_.has_examples() && !prober_.is_spent())
      probe_mixed_jobs(partition, effort_for_mixes_);
  }

  /// Limits that are the same in every partition.
  void probe_cluster(const JobRequest& base) {
    for (const auto& [name, total] : old_rules_->licenses) {
      const auto left = new_rules_->licenses.find(name);
      const Count count = left == new_rules_->licenses.end() ? 1 : left->second.value + 1;
      if (count > total.value) continue;
      JobRequest job = base;
      job.licenses = {{std::string(name), "", count}};
      prober_.keep(job);
    }
    const auto set_array = [](JobRequest& job, Count size) {
      job.array = jobs::Array{fmt::format("0-{}", size - 1), size - 1, size};
    };
    prober_.keep(prober_.first_lost(
        base, set_array, std::min(old_rules_->array_limit.value, old_rules_->job_limit.value)));
  }

  /// `EnforcePartLimits` refuses jobs that could have started within the limits.
  void probe_enforced_limits(const ProbedPartition& partition) {
    JobRequest job = partition.base;
    job.time_limit = longest_time(*partition.now) + 1;
    job.least_time = 1;
    prober_.keep(job);
    job = partition.base;
    if (const Count most = partition.now->most_nodes.value; most < jobs::no_limit) {
      job.nodes = jobs::NodeCount{job.nodes ? job.nodes->least : 1, most + 1};
      prober_.keep(job);
    }
    if (old_rules_->enforce == new_rules_->enforce || partition.base.partitions.empty()) return;
    constexpr std::size_t most_others = 3;
    const auto& all = prober_.old().partitions;
    const auto own = static_cast<std::size_t>(partition.old->partition - all.data());
    for (std::size_t step = 1; step <= std::min(most_others, all.size() - 1); ++step) {
      job = partition.base;
      job.partitions.emplace_back(all[(own + step) % all.size()].name.value);
      prober_.keep(prober_.first_lost(job, set_time, longest_time(*partition.old)));
      prober_.keep(prober_.first_lost_size(job));
    }
  }

  const jobs::Scheduler* old_;
  const jobs::Scheduler* now_;
  const Rules* old_rules_;
  const Rules* new_rules_;
  const ChangeScope* scope_;
  Prober prober_;
  NodeFates fates_;
  NodeSet was_unavailable_;
  NodeSet is_unavailable_;
  /// The scope's nodes, by the old config's indexes.
  NodeSet touched_;
  bool has_probed_cluster_ = false;
  Count effort_for_mixes_ = 0;
  std::vector<JobExample> examples_;
};

}  // namespace

JobChanges find_job_changes(const Cluster& before, const Cluster& after, const Diff& diff) {
  ChangeScope scope(diff);
  scope.has_new_rules |= before.release.version() != after.release.version();
  JobChanges changes{.not_checked = scope.unmodelled};
  if (scope.empty()) return changes;
  const jobs::Scheduler old(before);
  const jobs::Scheduler now(after);
  changes.lost = LossSearch(old, now, diff, scope).run(changes.not_checked, effort_for_rare_losses);
  changes.gained = LossSearch(now, old, diff, scope).run(changes.not_checked, 0);
  return changes;
}

}  // namespace slurmtopo::plan
