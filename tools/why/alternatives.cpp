#include "tools/why/alternatives.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>

namespace slurmtopo::why {
namespace {

using jobs::Count;
using jobs::JobRequest;

constexpr std::size_t most_alternatives = 5;
/// Sizes that start need not be neighbours, so this many are tried one by one.
constexpr Count nearby = 40;

/// One thing that a job could ask less of, from `asked` down to `least`.
struct Dial {
  std::string_view change;
  Count asked = 1;
  Count least = 0;
  std::function<void(JobRequest&, Count)> set;
  /// A job that starts may not start with less.
  bool has_gaps = false;
};

class DialList {
 public:
  DialList(const JobRequest& job, const jobs::Answer& answer) : job_(&job) {
    add_count("a shorter time", &JobRequest::time_limit);
    add_memory(answer);
    for (const auto member : {&JobRequest::gres, &JobRequest::gpus, &JobRequest::gpus_per_node,
                              &JobRequest::gpus_per_socket, &JobRequest::gres_per_task}) {
      add_items(member, "fewer GPUs", "less of a GRES");
    }
    add_items(&JobRequest::licenses, {}, "fewer licenses");
    add_count("fewer CPUs", &JobRequest::cpus_per_task);
    add_count("fewer CPUs", &JobRequest::cpus_per_gpu);
    add_count("fewer CPUs", &JobRequest::cpus_per_node);
    add_count("fewer tasks", &JobRequest::tasks_per_node);
    add_count("fewer tasks", &JobRequest::tasks);
    add_nodes();
    add_switch("without --constraint", !job.constraint.text.empty(), &JobRequest::constraint);
    add_switch("without --prefer", !job.prefer.text.empty(), &JobRequest::prefer);
    add_switch("without --nodelist", !job.required.text.empty(), &JobRequest::required);
    add_switch("without --exclude", !job.excluded.text.empty(), &JobRequest::excluded);
    add_switch("without --exclusive", job.exclusive != jobs::Exclusive::no, &JobRequest::exclusive);
    add_switch("without --contiguous", job.is_contiguous, &JobRequest::is_contiguous);
    add_switch("without --segment", job.segment > 0, &JobRequest::segment);
    add_switch("without --spread-segments", job.spreads_segments, &JobRequest::spreads_segments);
    add_switch("without --consolidate-segments", job.consolidates_segments,
               &JobRequest::consolidates_segments);
    add_switch("without --cpus-per-gpu", job.cpus_per_gpu > 0 && job.cpus_per_task > 0,
               &JobRequest::cpus_per_gpu);
    add_switch("without --sockets-per-node", job.sockets_per_node > 0,
               &JobRequest::sockets_per_node);
    add_switch("without --cores-per-socket", job.cores_per_socket > 0,
               &JobRequest::cores_per_socket);
    add_switch("without --threads-per-core", job.threads_per_core > 0,
               &JobRequest::threads_per_core);
    add_switch("without --ntasks-per-socket", job.tasks_per_socket > 0,
               &JobRequest::tasks_per_socket);
    add_switch("without --hint", !job.hint.empty(), &JobRequest::hint);
    add_switch("without --tmp", job.disk.has_value(), &JobRequest::disk);
    add_switch("without --hold", job.is_held, &JobRequest::is_held);
  }

  std::vector<Dial> dials;

 private:
  void add(Dial dial) {
    if (dial.asked > dial.least) dials.push_back(std::move(dial));
  }

  void add_count(std::string_view change, Count JobRequest::* member) {
    add({change, job_->*member, 1, [member](JobRequest& job, Count value) { job.*member = value; },
         member == &JobRequest::tasks});
  }

  template <class Member>
  void add_switch(std::string_view change, bool is_on, Member JobRequest::* member) {
    add({change, is_on ? 1 : 0, 0, [member, asked = job_](JobRequest& job, Count value) {
           job.*member = value > 0 ? asked->*member : Member{};
         }});
  }

  /// Where the job leaves memory or time to the defaults, naming less may help.
  void add_memory(const jobs::Answer& answer) {
    const bool has_option = job_->memory_per_node || job_->memory_per_cpu || job_->memory_per_gpu;
    const jobs::Obstacle& root = answer.root();
    const bool lacks_memory =
        root.cause == jobs::Cause::memory || root.cause == jobs::Cause::memory_in_use ||
        root.cause == jobs::Cause::memory_limit || root.cause == jobs::Cause::rounded_memory ||
        root.detail == "MaxMemPerCPU";
    for (const auto member :
         {&JobRequest::memory_per_node, &JobRequest::memory_per_cpu, &JobRequest::memory_per_gpu}) {
      const std::optional<Count> asked = job_->*member;
      if (!asked && (has_option || !lacks_memory || member != &JobRequest::memory_per_node))
        continue;
      const Count top = asked > 0 ? *asked : Count{1} << 32U;
      add({"less memory", top, 1,
           [=](JobRequest& job, Count value) { job.*member = value < top ? value : asked; }});
    }
    if (job_->time_limit == 0 &&
        (root.cause == jobs::Cause::reserved || root.cause == jobs::Cause::needs_time_limit)) {
      constexpr Count week = Count{7} * 24 * 60;
      add({"a time limit", week + 1, 1,
           [](JobRequest& job, Count value) { job.time_limit = value <= week ? value : 0; }});
    }
  }

  void add_items(jobs::CountedNames JobRequest::* member, std::string_view of_gpus,
                 std::string_view of_others) {
    for (std::size_t index = 0; index < std::min<std::size_t>((job_->*member).size(), 8); ++index) {
      const jobs::CountedName& item = (job_->*member)[index];
      const bool is_gpu = item.name == "gpu";
      add({is_gpu ? of_gpus : of_others, item.count, 1,
           [=](JobRequest& job, Count value) { (job.*member)[index].count = value; }});
      add({is_gpu ? "any type of GPU" : "any type of the GRES", item.type.empty() ? 0 : 1, 0,
           [=](JobRequest& job, Count value) {
             (job.*member)[index].type = value > 0 ? item.type : "";
           }});
    }
  }

  void add_nodes() {
    if (!job_->nodes) return;
    const jobs::NodeCount asked = *job_->nodes;
    const Count step = job_->segment > 0 && job_->segment < asked.least ? job_->segment : 1;
    const Count top = jobs::divide_up(std::max(asked.least, asked.most), step);
    add({"fewer nodes", top, 1,
         [=](JobRequest& job, Count value) {
           job.nodes = value == top
                           ? asked
                           : jobs::NodeCount{std::min(asked.least, value * step), value * step};
         },
         true});
  }

  const JobRequest* job_;
};

class Finder {
 public:
  Finder(const JobRequest& job, const jobs::Answer& answer, const jobs::Scheduler& scheduler)
      : job_(&job), answer_(&answer), scheduler_(&scheduler), dials_(DialList(job, answer).dials) {}

  /// First those that keep all that the job asks for.
  std::vector<Alternative> run() {
    try_segments();
    try_more_nodes();
    try_partitions();
    for (const Dial& dial : dials_) {
      if (JobRequest job = *job_; !is_full() && turn_up(dial, dial.asked - 1, job))
        found_.push_back({job, std::string(dial.change)});
    }
    if (found_.empty()) try_several();
    return std::move(found_);
  }

 private:
  [[nodiscard]] bool is_full() const { return found_.size() >= most_alternatives; }
  [[nodiscard]] bool starts(const JobRequest& job) const {
    return scheduler_->ask(job).starts_as_asked();
  }

  bool offer(const JobRequest& job, std::string_view change) {
    if (!starts(job)) return false;
    found_.push_back({job, std::string(change)});
    return true;
  }

  /// Sets the dial to the most, up to `top`, at which the job starts. False if there is none.
  bool turn_up(const Dial& dial, Count top, JobRequest& job) const {
    const auto starts_at = [&](Count value) {
      dial.set(job, value);
      return starts(job);
    };
    for (const Count last = std::max(dial.least, top - (dial.has_gaps ? nearby : 0)); top >= last;
         --top) {
      if (starts_at(top)) return true;
    }
    Count low = dial.least;
    // A partition may also have a least size.
    while (low <= top && !starts_at(low)) low = dial.has_gaps ? low * 4 : top + 1;
    if (low > top) return false;
    while (low < top) {
      const Count middle = top - ((top - low) / 2);
      if (starts_at(middle)) {
        low = middle;
      } else {
        top = middle - 1;
      }
    }
    return starts_at(low);
  }

  void try_segments() {
    const bool is_about_blocks = answer_->obstacle.together > 0 || job_->segment > 0;
    if (!job_->nodes || !is_about_blocks) return;
    JobRequest job = *job_;
    const Count nodes = std::min<Count>(job.nodes->least, scheduler_->cluster().node_count());
    for (Count count = 2; count <= nodes; ++count) {
      job.segment = nodes / count;
      if (nodes % count == 0 && offer(job, "in segments")) return;
    }
  }

  /// The same tasks or GPUs on a number of nodes that holds them.
  void try_more_nodes() {
    const bool is_too_small = answer_->obstacle.cause == jobs::Cause::least_nodes;
    if (job_->tasks == 0 && job_->gpus.empty() && !is_too_small) return;
    JobRequest job = *job_;
    const Count first = job.nodes ? job.nodes->least + 1 : 1;
    const Count last = std::min<Count>(job.tasks > 0 ? job.tasks : jobs::no_limit,
                                       scheduler_->cluster().node_count());
    for (Count nodes = first; nodes <= last; nodes += 1 + ((nodes - first) / nearby)) {
      job.nodes = {nodes, nodes};
      if (offer(job, job_->nodes ? "more nodes" : "a number of nodes")) return;
    }
  }

  void try_partitions() {
    constexpr std::size_t most_tried = 200;
    const auto& partitions = scheduler_->cluster().partitions;
    JobRequest job = *job_;
    const std::size_t enough = found_.size() + 2;
    for (std::size_t index = 0;
         index < std::min(partitions.size(), most_tried) && found_.size() < enough; ++index) {
      job.partitions = {std::string(partitions[index].name.value)};
      offer(job, "another partition");
    }
  }

  /// Turns every dial down, and then each back up as far as it goes.
  void try_several() {
    JobRequest job = *job_;
    for (const Dial& dial : dials_) dial.set(job, dial.least);
    if (!starts(job)) return;
    std::vector<const Dial*> lowered;
    for (const Dial& dial : dials_) {
      dial.set(job, dial.asked);
      if (starts(job)) continue;
      dial.set(job, dial.least);
      lowered.push_back(&dial);
    }
    std::vector<std::string_view> changes;
    for (const Dial* dial : lowered) {
      if (!turn_up(*dial, dial->asked - 1, job)) return;
      if (std::ranges::count(changes, dial->change) == 0) changes.push_back(dial->change);
    }
    offer(job, fmt::to_string(fmt::join(changes, ", ")));
  }

  const JobRequest* job_;
  const jobs::Answer* answer_;
  const jobs::Scheduler* scheduler_;
  std::vector<Dial> dials_;
  std::vector<Alternative> found_;
};

}  // namespace

std::vector<Alternative> alternatives_to(const JobRequest& request, const jobs::Answer& answer,
                                         const jobs::Scheduler& scheduler) {
  if (!answer.obstacle || !request.fault.empty()) return {};
  return Finder(request, answer, scheduler).run();
}

}  // namespace slurmtopo::why
