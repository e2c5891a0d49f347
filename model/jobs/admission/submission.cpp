// Follows `validate_job_create_req` and `_job_create` in slurmctld/job_mgr.c.

#include "model/jobs/admission/submission.hpp"

#include <algorithm>

#include "model/cluster/feature_index.hpp"
#include "model/jobs/admission/limits.hpp"
#include "model/releases/scheduling.hpp"

namespace slurmtopo::jobs {
namespace {

bool takes_jobs(const PartitionRules& rules) {
  const PartitionState state = rules.partition->state;
  return state == PartitionState::up || state == PartitionState::down;
}

class Submitter {
 public:
  Submitter(const Rules& rules, const State& state, Submission& submission)
      : rules_(&rules),
        state_(&state),
        job_(submission.demand.request),
        demand_(&submission.demand),
        submission_(&submission) {}

  Obstacle run() {
    if (const Obstacle refusal = read_options(*rules_, *demand_)) return refusal;
    for (const auto step :
         {&Submitter::check_names, &Submitter::count_tasks, &Submitter::choose_partitions,
          &Submitter::check_partitions, &Submitter::fill_in_time, &Submitter::fill_in_memory,
          &Submitter::check_licenses, &Submitter::finish}) {
      if (const Obstacle refusal = (this->*step)()) return refusal;
    }
    return {};
  }

 private:
  [[nodiscard]] bool enforces() const { return rules_->enforce != Rules::Enforce::no; }

  Obstacle check_names() {
    if (rules_->needs_time_limit && job_->time_limit % no_limit == 0) {
      return {.cause = Cause::needs_time_limit, .span = *rules_->needs_time_limit};
    }
    for (const Features* features : {&job_->constraint, &job_->prefer}) {
      for (const Constraint::Term& term : features->constraint.terms) {
        for (const Constraint::Feature& feature : term.features) {
          if (rules_->cluster->derived<FeatureIndex>().find(feature.name) != nullptr) continue;
          return {.cause = Cause::no_such_feature, .name = feature.name};
        }
      }
    }
    if (state_->is_live && !job_->reservation.empty() &&
        std::ranges::count(state_->reservations, job_->reservation, &Reservation::name) == 0) {
      return {.cause = Cause::no_such_reservation, .name = job_->reservation};
    }
    if (!job_->array) return {};
    if (const auto [limit, span] = rules_->array_limit; job_->array->last_index >= limit) {
      return {Cause::array_size, job_->array->last_index, limit, "MaxArraySize", {}, span};
    }
    const auto [limit, span] = rules_->job_limit;
    if (job_->array->size <= limit) return {};
    return {Cause::array_tasks, job_->array->size, limit, "MaxJobCount", {}, span};
  }

  /// Follows `_figure_out_num_tasks`.
  Obstacle count_tasks() {
    Demand& demand = *demand_;
    if (rules_->has(behaviour::controller_counts_tasks))
      demand.least_nodes = std::max<Count>(demand.least_nodes, 1);
    demand.has_task_count = demand.tasks > 0;
    if (demand.tasks == 0) {
      demand.tasks = demand.least_nodes * std::max(job_->tasks_per_gpu, demand.tasks_per_node);
    }
    if (!job_->overcommits && demand.tasks > demand.cpus) {
      demand.cpus = times(demand.tasks, std::max<Count>(demand.cpus_per_task, 1));
    }
    if (!(demand.required & demand.excluded).empty() &&
        demand.required.size() <= demand.least_nodes) {
      return invalid("--nodelist and --exclude name the same node");
    }
    if (demand.required.size() > demand.least_nodes &&
        rules_->has(behaviour::nodelist_may_exceed_job)) {
      demand.excluded = demand.excluded | (rules_->cluster->all_nodes() - demand.required);
      demand.required = {};
    }
    return {};
  }

  /// Follows `_alt_part_test`. Null if neither it nor an alternate takes jobs.
  [[nodiscard]] const PartitionRules* open_alternate(const PartitionRules* partition) const {
    for (std::size_t step = 0; partition != nullptr && step <= rules_->cluster->partitions.size();
         ++step) {
      if (takes_jobs(*partition)) return partition;
      partition = rules_->partition(partition->alternate);
    }
    return nullptr;
  }

  Obstacle add_partition(std::string_view name) {
    const PartitionRules* named = rules_->partition(name);
    if (named == nullptr) return {.cause = Cause::no_such_partition, .name = name};
    const PartitionRules* open = open_alternate(named);
    auto& partitions = submission_->partitions;
    if (open == nullptr) closed_ = named;
    if (open != nullptr && std::ranges::count(partitions, open) == 0) partitions.push_back(open);
    return {};
  }

  /// Follows `_get_job_parts`.
  Obstacle choose_partitions() {
    if (!submission_->partitions.empty()) {
      first_ = submission_->partitions.front();
      return {};
    }
    for (const std::string& name : job_->partitions) {
      if (const Obstacle unknown = add_partition(name)) return unknown;
    }
    if (job_->partitions.empty() && rules_->tries_all_partitions) {
      for (const Partition& partition : rules_->cluster->partitions)
        add_partition(partition.name.value);
    } else if (job_->partitions.empty() && rules_->default_partition != nullptr) {
      add_partition(rules_->default_partition->name.value);
    }
    auto& partitions = submission_->partitions;
    if (partitions.empty() && closed_ == nullptr) return {.cause = Cause::no_default_partition};
    if (partitions.empty()) {
      return blame(*closed_, {.cause = Cause::partition_closed,
                              .detail = to_string(closed_->partition->state),
                              .span = closed_->state_span});
    }
    first_ = partitions.front();
    if (partitions.size() > 1)
      std::ranges::stable_sort(partitions, std::greater{}, &PartitionRules::tier);
    return {};
  }

  Obstacle blame(const PartitionRules& partition, const Obstacle& obstacle) {
    submission_->refused_by = partition.partition;
    return obstacle;
  }

  /// Where `EnforcePartLimits` says so, a job must pass a check in any or all of its partitions.
  Obstacle enforce(const auto& check) {
    Obstacle refusal;
    for (const PartitionRules* partition : submission_->partitions) {
      const Obstacle obstacle = check(*partition);
      const bool is_final = obstacle.cause == Cause::needs_reservation;
      if (obstacle && (is_final || rules_->enforce == Rules::Enforce::all))
        return blame(*partition, obstacle);
      if (rules_->enforce != Rules::Enforce::any) continue;
      if (!obstacle) return {};
      if (!refusal) refusal = blame(*partition, obstacle);
    }
    return refusal;
  }

  /// Follows `_valid_job_part`.
  Obstacle check_partitions() {
    Demand& demand = *demand_;
    const Obstacle refusal = enforce([&](const PartitionRules& partition) {
      const Obstacle outside = check_required(*rules_->cluster, partition, demand);
      return outside && !partition.needs_reservation ? outside
                                                     : check_size_and_time(partition, demand);
    });
    if (refusal) return refusal;
    const auto& partitions = submission_->partitions;
    const PartitionRules& widest = **std::ranges::max_element(
        partitions, {}, [](auto* each) { return each->most_nodes.value; });
    const PartitionRules& lowest = **std::ranges::min_element(
        partitions, {}, [](auto* each) { return each->least_nodes.value; });
    const auto [least, least_span] = lowest.least_nodes;
    if (const auto [most, span] = widest.most_nodes; enforces() && demand.least_nodes > most) {
      return blame(
          widest,
          {.cause = Cause::most_nodes, .asked = demand.least_nodes, .limit = most, .span = span});
    }
    const Count most = demand.most_nodes > 0 ? demand.most_nodes : no_limit;
    if (most >= least) demand.least_nodes = std::max({demand.least_nodes, least, Count{1}});
    if (!enforces() || most >= least) return {};
    return blame(lowest,
                 {.cause = Cause::least_nodes, .asked = most, .limit = least, .span = least_span});
  }

  /// The same function.
  Obstacle fill_in_time() {
    Count& time = demand_->time_limit;
    if (time == 0 && first_->default_time) {
      time = first_->default_time->value;
      if (time == 0)
        return blame(*first_,
                     {.cause = Cause::needs_time_limit, .span = first_->default_time->span});
    }
    const PartitionRules& longest = **std::ranges::max_element(
        submission_->partitions, {}, [](auto* each) { return each->most_time.value; });
    const Count least = job_->least_time == 0 && enforces() ? time : job_->least_time;
    if (const auto [most, span] = longest.most_time; least > most) {
      return blame(longest,
                   {.cause = Cause::time_limit, .asked = least, .limit = most, .span = span});
    }
    return time > 0 && least > time ? invalid("--time-min is above the job's time limit")
                                    : Obstacle{};
  }

  /// Follows `_validate_job_desc`.
  Obstacle fill_in_memory() {
    if (!demand_->has_memory) demand_->memory = first_->default_memory;
    if (!demand_->has_memory || !enforces()) return {};
    return enforce([this](const PartitionRules& partition) {
      Demand trial = *demand_;
      return fit_memory_limit(*rules_, partition, trial);
    });
  }

  /// Follows `license_validate` in slurmctld/licenses.c.
  Obstacle check_licenses() {
    for (const CountedName& license : job_->licenses) {
      const auto total = license_total(*rules_, *state_, license.name);
      if (total ? license.count <= total->value : rules_->has_database && !state_->is_live)
        continue;
      const auto [limit, span] = total.value_or(Limit{});
      return {Cause::license_count, license.count, limit, license.name, {}, span};
    }
    return {};
  }

  /// Follows `_copy_job_desc_to_job_record` and `_set_multi_core_data`.
  Obstacle finish() {
    Demand& demand = *demand_;
    if (const Obstacle refusal = settle_gres(*rules_, demand, true)) return refusal;
    if (demand.tasks > 0 && demand.tasks < demand.least_nodes &&
        rules_->has(behaviour::tasks_bound_nodes)) {
      return invalid("the job has fewer tasks than the partition's MinNodes");
    }
    demand.has_cpus_per_task = demand.cpus_per_task > 0;
    demand.cpus_per_task = std::max<Count>(demand.cpus_per_task, 1);
    const bool fills_nodes = !job_->overcommits && demand.tasks > 1;
    demand.cpus_per_node =
        std::max({demand.cpus_per_node, demand.cpus_per_task,
                  fills_nodes ? demand.cpus_per_task * demand.tasks_per_node : 0});
    if (demand.tasks_per_core == 0 && rules_->has_one_task_per_core) demand.tasks_per_core = 1;
    if (demand.tasks_per_core == no_limit) demand.tasks_per_core = 0;
    if (demand.most_nodes == 0 && job_->is_spread) {
      demand.most_nodes = std::min<Count>(demand.tasks, rules_->cluster->node_count());
    } else if (demand.most_nodes == 0 && rules_->has(behaviour::tasks_bound_nodes)) {
      demand.most_nodes = demand.tasks;
      demand.has_implied_most = true;
    }
    submission_->refused_by = nullptr;
    return {};
  }

  const Rules* rules_;
  const State* state_;
  const JobRequest* job_;
  Demand* demand_;
  Submission* submission_;
  /// The partition that the job names first, whose defaults it takes.
  const PartitionRules* first_ = nullptr;
  const PartitionRules* closed_ = nullptr;
};

}  // namespace

Submission submit(const Rules& rules, const State& state, const JobRequest& request,
                  const PartitionRules* partition) {
  Submission submission{.demand = {.request = &request}};
  if (partition != nullptr) submission.partitions = {partition};
  submission.refusal = Submitter(rules, state, submission).run();
  return submission;
}

std::optional<Limit> license_total(const Rules& rules, const State& state, std::string_view name) {
  const auto written = rules.licenses.find(name);
  std::optional<Limit> total;
  if (written != rules.licenses.end()) total = written->second;
  const auto live = std::ranges::find(state.licenses, name, &LicenseUse::name);
  if (live != state.licenses.end() && (!total || total->value != live->total))
    total = Limit{live->total};
  return total;
}

}  // namespace slurmtopo::jobs
