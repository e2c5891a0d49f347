#include "tools/diff/jobs/replay.hpp"

#include <algorithm>
#include <map>

#include "model/base/text.hpp"
#include "model/jobs/admission/rules.hpp"
#include "model/jobs/reason.hpp"
#include "model/jobs/scheduler.hpp"
#include "parsers/jobs/history.hpp"
#include "parsers/jobs/options.hpp"

namespace slurmtopo::plan {
namespace {

using jobs::JobRequest;
using jobs::Verdict;

class ReplayGroups {
 public:
  /// `describe` fills in a new group.
  void add(std::string_view cause, const PastJob& job, const auto& describe) {
    constexpr std::size_t most_groups = 50;
    if (groups_.size() >= most_groups && !groups_.contains(cause)) cause = "other causes";
    auto group = groups_.find(cause);
    if (group == groups_.end()) {
      group = groups_.emplace(cause, ReplayGroup{printable(cause), 0, job.line, printable(job.id)})
                  .first;
      describe(group->second);
    }
    ++group->second.jobs;
  }

  [[nodiscard]] std::vector<ReplayGroup> largest_first() const {
    std::vector<ReplayGroup> list;
    list.reserve(groups_.size());
    for (const auto& [cause, group] : groups_) list.push_back(group);
    std::ranges::stable_sort(list, std::greater{}, &ReplayGroup::jobs);
    return list;
  }

 private:
  std::map<std::string, ReplayGroup, std::less<>> groups_;
};

/// Follows `job_get_tres_mem` in slurmctld/job_mgr.c.
bool is_default_memory(const PastJob& job, const jobs::PartitionRules& partition) {
  const jobs::Count for_gpus = jobs::times(job.gpus, partition.default_memory_per_gpu.value);
  const jobs::Memory& usual = partition.default_memory;
  const jobs::Count each = usual.size > 0 ? usual.size : partition.memory_of_first_node;
  return job.memory == for_gpus ||
         job.memory == jobs::times(each, usual.is_per_cpu ? job.cpus : job.nodes);
}

class Replayer {
 public:
  Replayer(const Cluster& before, const Cluster& after) : old_(before), now_(after) {}

  void judge(const PastJob& job) {
    ++replay_.jobs;
    if (job.readings.empty()) {
      not_judged_.add(job.fault, job, [](ReplayGroup&) {});
      return;
    }
    for (const JobRequest& request : job.readings) {
      const jobs::Answer now = now_.ask(request);
      if (now.verdict == Verdict::unknown) {
        add(not_judged_, now.doubt, job, request, now);
        return;
      }
      if (now.verdict != Verdict::starts) {
        const jobs::Answer old = old_.ask(request);
        if (old.verdict == Verdict::unknown) {
          add(not_judged_, old.doubt, job, request, now);
          return;
        }
        if (old.verdict != Verdict::starts) continue;
      }
      if (turns_on_default(job, request, now)) {
        add(not_judged_,
            "sacct does not say whether it asked for its time and memory, or got the defaults", job,
            request, now);
      } else if (now.verdict == Verdict::starts) {
        ++replay_.starting;
      } else {
        add(lost_, jobs::label_of(now.root().cause), job, request, now);
      }
      return;
    }
    const jobs::Answer now = now_.ask(job.readings.front());
    add(neither_, jobs::label_of(now.root().cause), job, job.readings.front(), now);
  }

  Replay result() {
    replay_.lost = lost_.largest_first();
    replay_.starting_with_neither = neither_.largest_first();
    replay_.not_judged = not_judged_.largest_first();
    return std::move(replay_);
  }

 private:
  void add(ReplayGroups& groups, std::string_view cause, const PastJob& job,
           const JobRequest& request, const jobs::Answer& answer) const {
    groups.add(cause, job, [&](ReplayGroup& group) {
      group.options = printable(to_sbatch_options(request));
      group.reason = jobs::reason_of(answer, now_.cluster());
    });
  }

  /// Whether the job has the old config's defaults, and fares otherwise if it left them to Slurm.
  [[nodiscard]] bool turns_on_default(const PastJob& job, const JobRequest& request,
                                      const jobs::Answer& now) const {
    if ((!job.may_have_default_time && !job.may_have_default_memory) || now.partition == nullptr)
      return false;
    const auto* partition =
        old_.cluster().derived<jobs::Rules>().partition(now.partition->name.value);
    if (partition == nullptr) return false;
    const bool has_time =
        job.may_have_default_time &&
        request.time_limit == partition->default_time.value_or(partition->most_time).value;
    const bool has_memory = job.may_have_default_memory && is_default_memory(job, *partition);
    if (!has_time && !has_memory) return false;
    JobRequest plain = request;
    if (has_time) plain.time_limit = 0;
    if (has_memory) plain.memory_per_node = plain.memory_per_cpu = std::nullopt;
    return (now_.ask(plain).verdict == Verdict::starts) != (now.verdict == Verdict::starts) &&
           old_.ask(plain).verdict == Verdict::starts;
  }

  jobs::Scheduler old_;
  jobs::Scheduler now_;
  Replay replay_;
  ReplayGroups lost_;
  ReplayGroups neither_;
  ReplayGroups not_judged_;
};

}  // namespace

std::uint64_t jobs_in(const std::vector<ReplayGroup>& groups) {
  std::uint64_t count = 0;
  for (const ReplayGroup& group : groups) count += group.jobs;
  return count;
}

Replay replay_history(std::string_view history, std::string file, const Cluster& before,
                      const Cluster& after) {
  Replayer replayer(before, after);
  auto gaps = read_history(history, file, after.release,
                           [&replayer](const PastJob& job) { replayer.judge(job); });
  Replay replay = replayer.result();
  replay.file = std::move(file);
  replay.not_checked = std::move(gaps);
  return replay;
}

}  // namespace slurmtopo::plan
