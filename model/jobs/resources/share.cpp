// Follows `eval_nodes_select_cores` in plugins/topology/common/eval_nodes.c and
// `gres_filter_sock_core` in gres_filter.c, for GRES that are near every core.

#include "model/jobs/resources/share.hpp"

#include <algorithm>

#include "model/gpu/gres.hpp"
#include "model/releases/scheduling.hpp"

namespace slurmtopo::jobs {
namespace {

struct TaskRange {
  Count least = 1;
  Count most = no_limit;
};

Count tasks_on_a_core(const Bid& bid) {
  return std::max<Count>(bid.demand.tasks_per_core, bid.rules->has_one_task_per_core ? 1 : 0);
}

TaskRange tasks_asked_of(const Bid& bid, const Room& room) {
  const Demand& job = bid.demand;
  if (job.tasks_per_node > 0) return {job.tasks_per_node, job.tasks_per_node};
  if (job.tasks_per_socket > 0)
    return {job.tasks_per_socket, times(job.tasks_per_socket, room.sockets())};
  if (const Count each = tasks_on_a_core(bid); each > 0)
    return {each, each * room.sockets() * room.cores_per_socket};
  const bool is_fixed = job.least_nodes == job.most_nodes;
  if (const Count each = job.request->tasks_per_gpu; each > 0) {
    return is_fixed ? TaskRange{job.tasks / job.least_nodes, job.tasks / job.least_nodes}
                    : TaskRange{each, job.tasks};
  }
  if (job.most_nodes == 1 && job.tasks > 0) return {job.tasks, job.tasks};
  if (job.tasks == 1 || (is_fixed && job.tasks == job.least_nodes)) return {1, 1};
  return {};
}

class Matcher {
 public:
  Matcher(const Bid& bid, const Offer& offer, const Progress& progress)
      : bid_(&bid),
        job_(&bid.demand),
        offer_(&offer),
        progress_(&progress),
        share_{.cpus = offer.cpus, .cores = offer.cores, .gres = offer.gres},
        tasks_(tasks_asked_of(bid, *offer.room)),
        cpus_per_core_(job_->threads > 0 ? std::min(job_->threads, offer.room->cpus_per_core)
                                         : offer.room->cpus_per_core) {}

  Share run() {
    if (!job_->request->overcommits) {
      const Count held = offer_->cpus / job_->cpus_per_task;
      tasks_.most = held < tasks_.least ? 0 : std::min(tasks_.most, held);
    }
    if (job_->tasks > 0 && bid_->rules->has(behaviour::tasks_bound_each_node)) {
      tasks_.most = std::min(tasks_.most, job_->tasks);
    }
    for (std::size_t index = 0; index < job_->gres.size() && tasks_.most > 0; ++index) {
      if (!is_only_counted(job_->gres[index]) && !match(index)) tasks_.most = 0;
    }
    if (tasks_.most == 0) return {};
    share_.tasks = tasks_.most;
    if (least_cores_ == no_limit) least_cores_ = 0;
    share_.gres_cpus = least_cores_ * offer_->cpus_per_core;
    const bool counts_cores = job_->cpus_per_task == 1 && bid_->rules->has_one_task_per_core;
    if (!job_->gres.empty() && !has_cpus_each_ && !counts_cores) {
      share_.cpus = std::min(share_.cpus, std::max(times(tasks_.most, job_->cpus_per_task),
                                                   least_cores_ * cpus_per_core_));
    }
    return share_;
  }

 private:
  [[nodiscard]] bool is_only_counted(const GresDemand& gres) const {
    return !gres.is_gpu() && gres.name != "nic" && !is_shared_gres(gres.name) &&
           bid_->rules->has(behaviour::counted_gres_needs_no_cores);
  }

  /// The most that the job should take here, so as to leave one for each other node; 0 for any
  /// number, and nothing where its tasks need more than that.
  [[nodiscard]] std::optional<Count> most_to_take(std::size_t index) const {
    const GresDemand& gres = job_->gres[index];
    Count left = gres.per_job - progress_->gres_taken[index];
    if (left > 0) {
      left -= std::max<Count>(progress_->nodes_left, 1) - 1;
    } else if (gres.per_job > 0) {
      left = gres.per_node > 0
                 ? gres.per_node
                 : std::max({Count{1}, gres.per_task, times(gres.per_socket, job_->sockets)});
    }
    if (left < 0) left = no_limit;
    if (gres.per_task > 0 && tasks_.most != no_limit &&
        bid_->rules->has(behaviour::tasks_bound_gres_of_node)) {
      if (times(gres.per_task, tasks_.least) > left) return std::nullopt;
      left = std::min(left, times(gres.per_task, tasks_.most));
    }
    const Count limit = offer_->gres_limits[index];
    return left > 0 ? std::min(left, limit) : limit;
  }

  Count cpus_for_each(const GresDemand& gres) {
    if (gres.cpus_each == 0 && gres.tasks_each > 0)
      return times(gres.tasks_each, job_->cpus_per_task);
    if (gres.cpus_or_default() > 0) {
      has_cpus_each_ = true;
      return gres.cpus_or_default();
    }
    if (!progress_->is_first_pass || job_->tasks == 0 || gres.per_job == 0) return 0;
    const Count cpus = times(job_->tasks, job_->cpus_per_task);
    const bool divides = job_->tasks % gres.per_job == 0 || gres.per_job % job_->tasks == 0;
    return divides && cpus % gres.per_job == 0 ? cpus / gres.per_job : 0;
  }

  /// Lowers the tasks to those that `count` of the GRES serve, and `count` to what they use.
  void match_tasks(const GresDemand& gres, Count cpus_each, Count& count) {
    if (count == 0 || gres.per_node > count || gres.per_task > count) tasks_.most = 0;
    if (const Count cpus = times(cpus_each, count); cpus > 0) {
      const bool is_few =
          cpus < times(tasks_.least, job_->cpus_per_task) || cpus < job_->cpus_per_node;
      tasks_.most = is_few ? tasks_.least : std::min(tasks_.most, cpus / job_->cpus_per_task);
    }
    if (gres.per_task > 0) {
      tasks_.most = std::min(tasks_.most, count / gres.per_task);
      if (gres.per_node == 0) count = tasks_.most * gres.per_task;
    }
    if (gres.tasks_each > 0) {
      const Count used = std::min(count, tasks_.most / gres.tasks_each);
      tasks_.most = used * gres.tasks_each;
      if (gres.per_node == 0) count = used;
    }
    if (tasks_.most != no_limit) tasks_.most -= tasks_.most % std::max<Count>(tasks_.least, 1);
  }

  /// Lowers the tasks to those that the cores hold, and says how many cores they take.
  Count cores_for_tasks(const GresDemand& gres, Count& count) {
    Count per_task = job_->cpus_per_task;
    if (tasks_on_a_core(*bid_) == 1)
      per_task = divide_up(per_task, cpus_per_core_) * cpus_per_core_;
    const Count held = share_.cores * cpus_per_core_ / per_task;
    if (held >= tasks_.most) return divide_up(tasks_.most * per_task, cpus_per_core_);
    if (tasks_.most >= tasks_.least) tasks_.most = std::max(held, tasks_.least - 1);
    if (gres.per_node == 0 && gres.per_task > 0)
      count = std::min(count, tasks_.most * gres.per_task);
    if (gres.per_node == 0 && gres.tasks_each > 0)
      count = std::min(count, tasks_.most / gres.tasks_each);
    const Count cpus = times(tasks_.most, per_task);
    return tasks_.most < tasks_.least ? cpus : divide_up(cpus, cpus_per_core_);
  }

  [[nodiscard]] Count count_with_cpus(const GresDemand& gres, Count count) const {
    if (gres.per_node > 0) return gres.per_node;
    if (gres.per_socket > 0) {
      const Count used = divide_up(share_.cores, offer_->room->cores_per_socket);
      return times(gres.per_socket, progress_->is_first_pass ? used : offer_->room->sockets());
    }
    return gres.per_task > 0 ? times(gres.per_task, tasks_.most) : std::max<Count>(count, 1);
  }

  bool match(std::size_t index) {
    const GresDemand& gres = job_->gres[index];
    const auto most = most_to_take(index);
    if (!most) return false;
    if (*most > 0 && std::max(gres.per_node, times(gres.per_socket, job_->sockets)) > *most)
      return false;
    const Count cpus_each = cpus_for_each(gres);
    Count count = offer_->gres[index];
    for (const Count limit : {*most, gres.per_node})
      count = limit > 0 ? std::min(count, limit) : count;
    if (cpus_each > 0) count = std::min(count, share_.cpus / cpus_each);
    match_tasks(gres, cpus_each, count);
    if (tasks_.most == 0 || tasks_.most == no_limit) return tasks_.most > 0;

    Count cores = cores_for_tasks(gres, count);
    if (const Count cpus = times(cpus_each, count_with_cpus(gres, count)); cpus > 0) {
      tasks_.most = std::min(tasks_.most, cpus);
      cores = std::max(cores, divide_up(cpus, cpus_per_core_));
    }
    if (cores > share_.cores) return false;
    if (bid_->partition->unit != Unit::socket && cores < share_.cores) {
      share_.cores = cores;
      share_.cpus = std::min(share_.cpus, cores * cpus_per_core_);
    }
    if (cpus_each > 0) count = std::min(count, share_.cpus / cpus_each);
    share_.gres[index] = count;
    if (has_cpus_each_) least_cores_ = std::min(least_cores_, cores);
    return cpus_each == 0 || count >= std::max(gres.per_node, gres.per_task);
  }

  const Bid* bid_;
  const Demand* job_;
  const Offer* offer_;
  const Progress* progress_;
  Share share_;
  TaskRange tasks_;
  Count cpus_per_core_;
  Count least_cores_ = no_limit;
  bool has_cpus_each_ = false;
};

}  // namespace

Share share_of(const Bid& bid, const Offer& offer, const Progress& progress) {
  if (!bid.rules->shares_nodes)
    return {.cpus = offer.cpus, .tasks = offer.cpus, .gres = offer.gres};
  return Matcher(bid, offer, progress).run();
}

}  // namespace slurmtopo::jobs
