// The formats are those of `print_fields` in sacct/print.c, and the totals those of
// `job_set_req_tres` in slurmctld/job_mgr.c.

#include "parsers/jobs/sacct_row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "model/base/limits.hpp"
#include "model/base/text.hpp"
#include "parsers/jobs/option_values.hpp"
#include "parsers/jobs/options.hpp"

namespace slurmtopo::sacct {
namespace {

using jobs::Count;
using jobs::JobRequest;

/// Such as 12, 1K or 62.50G, as `convert_num_unit` in common/slurm_protocol_api.c prints it.
/// `unit` is the power of 1,024 that a bare number and the result are in.
std::optional<Count> scaled_number(std::string_view text, int unit = 0) {
  constexpr double largest = 1e13;
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  if (error != std::errc() || text.end() - end > 1) return std::nullopt;
  if (end != text.end()) {
    const std::size_t power = std::string_view("KMGTP").find(*end);
    if (power == std::string_view::npos) return std::nullopt;
    number = std::ldexp(number, 10 * (static_cast<int>(power) + 1 - unit));
  }
  return number >= 0 && number < largest ? std::optional(static_cast<Count>(number)) : std::nullopt;
}

constexpr int mega = 2;

std::string_view command_name(std::string_view word) { return word.substr(word.rfind('/') + 1); }

bool asks_for_memory(const JobRequest& job) {
  return job.memory_per_node || job.memory_per_cpu || job.memory_per_gpu;
}

bool asks_for_gres(const JobRequest& job) {
  return !job.gres.empty() || !job.gpus.empty() || !job.gpus_per_node.empty() ||
         !job.gpus_per_socket.empty() || !job.gres_per_task.empty();
}

class RowReader {
 public:
  RowReader(const Row& row, const Release& release) : row_(&row), release_(&release) {}

  PastJob run() {
    job_.id = (*row_)[Column::id];
    read_totals();
    read_settings();
    job_.readings.reserve(4);
    job_.may_have_default_time = recorded_.time_limit > 0;
    job_.may_have_default_memory = job_.memory > 0;
    read_submit_line();
    if (!job_.fault.empty()) return std::move(job_);
    if (job_.nodes > 0 || job_.cpus > 0) {
      add_recorded_shapes();
    } else if (job_.readings.empty() && (*row_)[Column::submit_line].empty()) {
      job_.readings.push_back(completed(recorded_));
    }
    if (job_.readings.empty()) refuse("SubmitLine");
    return std::move(job_);
  }

 private:
  void refuse(std::string_view what) {
    if (job_.fault.empty()) job_.fault = fmt::format("its {} cannot be read", what);
  }

  Count number_in(std::string_view text, std::string_view what, int unit = 0) {
    const auto number = text.empty() ? 0 : scaled_number(text, unit);
    if (!number) refuse(what);
    return number.value_or(0);
  }

  [[nodiscard]] std::string_view either(Column asked, Column given) const {
    return (*row_)[(*row_)[asked].empty() ? given : asked];
  }

  void read_totals() {
    job_.nodes = number_in((*row_)[Column::nodes], "number of nodes");
    job_.cpus = number_in((*row_)[Column::cpus], "number of CPUs");
    const auto items = split(either(Column::tres, Column::given_tres));
    if (items.size() > limits::job_items) {
      refuse("list of TRES");
      return;
    }
    for (const std::string_view item : items) read_tres(trim(item));
    if (job_.nodes == 0) job_.nodes = number_in((*row_)[Column::given_nodes], "number of nodes");
    if (job_.cpus == 0) job_.cpus = number_in((*row_)[Column::given_cpus], "number of CPUs");
    // gres/gpu counts the GPUs of every type once more.
    const jobs::CountedNames all = gres_;
    std::erase_if(gres_, [&all](const jobs::CountedName& gres) {
      return gres.type.empty() && std::ranges::count(all, gres.name, &jobs::CountedName::name) > 1;
    });
    for (const jobs::CountedName& gres : gres_) job_.gpus += gres.name == "gpu" ? gres.count : 0;

    // Before 21.08 it ends in c or n, for each CPU or node.
    std::string_view memory = (*row_)[Column::memory];
    Count factor = 1;
    if (memory.ends_with('c') || memory.ends_with('n') || memory.ends_with('?')) {
      factor = std::max<Count>(memory.ends_with('c') ? job_.cpus : job_.nodes, 1);
      memory.remove_suffix(1);
    }
    if (!memory.empty()) job_.memory = jobs::times(number_in(memory, "ReqMem", mega), factor);
  }

  void read_tres(std::string_view item) {
    constexpr std::string_view what = "list of TRES";
    const std::size_t equals = item.find('=');
    if (equals == std::string_view::npos) {
      refuse(what);
      return;
    }
    const std::string_view name = item.substr(0, equals);
    const std::string_view value = item.substr(equals + 1);
    const std::string_view own = name.substr(name.find('/') + 1);
    if (name == "cpu" && job_.cpus == 0) job_.cpus = number_in(value, what);
    if (name == "node" && job_.nodes == 0) job_.nodes = number_in(value, what);
    if (name == "mem") job_.memory = number_in(value, what, mega);
    if (name.starts_with("license/")) {
      recorded_.licenses.push_back({std::string(own), "", number_in(value, what)});
    }
    // These two measure use, and no job asks for them.
    if (!name.starts_with("gres/") || own == "gpumem" || own == "gpuutil") return;
    const std::size_t colon = own.find(':');
    const std::string type(colon == std::string_view::npos ? "" : own.substr(colon + 1));
    const Count count = number_in(value, what);
    if (count > 0) gres_.push_back({std::string(own.substr(0, colon)), type, count});
  }

  void read_settings() {
    std::vector<std::string> words;
    const auto add = [&](std::string_view option, Column column,
                         std::initializer_list<std::string_view> for_none = {}) {
      const std::string_view value = (*row_)[column];
      if (value.empty() || std::ranges::count(for_none, value) > 0) return;
      words.assign({std::string(option).append(value)});
      read_sbatch_options(words, *release_, recorded_);
      if (!recorded_.fault.empty())
        refuse("value for " + std::string(option.substr(0, option.size() - 1)));
    };
    add("--partition=", Column::partition);
    add("--time=", Column::time, {"Partition_Limit", "INVALID"});
    add("--constraint=", Column::constraints, {"(null)"});
    add("--licenses=", Column::licenses, {"(null)"});
    add("--segment=", Column::segment, {"0"});
    recorded_.reservation = (*row_)[Column::reservation];
    recorded_.qos = (*row_)[Column::qos];
    if ((*row_)[Column::exclusive] == "NODE") recorded_.exclusive = jobs::Exclusive::node;
  }

  /// It has lost its quotes, and lacks the script's `#SBATCH` lines: the other columns fill in.
  void read_submit_line() {
    const auto parts = split((*row_)[Column::submit_line], white_space);
    if (parts.empty() || !job_.fault.empty()) return;
    if (!is_submit_command(parts.front())) return;
    // Each part of a heterogeneous job has a row, and all have the same line.
    if (job_.id.find('+') != std::string::npos) return;
    JobRequest job;
    const bool is_whole =
        read_command(std::vector<std::string>(parts.begin(), parts.end()), *release_, job);
    if (!job.fault.empty()) return;
    job_.may_have_default_time &= !is_whole && job.time_limit == 0;
    job_.may_have_default_memory &= !is_whole && !asks_for_memory(job);
    job_.readings.push_back(is_whole ? std::move(job) : completed(std::move(job)));
  }

  /// With what was recorded, wherever the job does not say otherwise.
  [[nodiscard]] JobRequest completed(JobRequest job) const {
    if (job.partitions.empty()) job.partitions = recorded_.partitions;
    if (job.time_limit == 0) job.time_limit = recorded_.time_limit;
    if (job.constraint.text.empty()) job.constraint = recorded_.constraint;
    if (job.licenses.empty()) job.licenses = recorded_.licenses;
    if (job.segment == 0) job.segment = recorded_.segment;
    if (job.exclusive == jobs::Exclusive::no) job.exclusive = recorded_.exclusive;
    if (job.reservation.empty()) job.reservation = recorded_.reservation;
    if (job.qos.empty()) job.qos = recorded_.qos;
    const bool counts_tasks = job.tasks + job.tasks_per_node + job.tasks_per_gpu > 0;
    if (!job.nodes && job.tasks == 0 && job_.nodes > 0)
      job.nodes = jobs::NodeCount{job_.nodes, job_.nodes};
    if (!counts_tasks && job.cpus_per_gpu == 0) {
      const Count tasks = job_.cpus / std::max<Count>(job.cpus_per_task, 1);
      if (tasks > job_.nodes) job.tasks = tasks;
    }
    const Count nodes = job.nodes ? std::max<Count>(job.nodes->least, 1) : 0;
    if (!asks_for_memory(job) && job_.memory > 0) {
      const bool is_by_cpu = nodes == 0 && job_.cpus > 0;
      (is_by_cpu ? job.memory_per_cpu : job.memory_per_node) =
          std::max<Count>(job_.memory / (is_by_cpu ? job_.cpus : std::max<Count>(nodes, 1)), 1);
    }
    if (asks_for_gres(job)) return job;
    for (jobs::CountedName gres : gres_) {
      const bool is_total = gres.name == "gpu" && (nodes == 0 || gres.count % nodes != 0);
      if (!is_total) gres.count = jobs::divide_up(gres.count, std::max<Count>(job_.nodes, 1));
      (is_total ? job.gpus : job.gres).push_back(std::move(gres));
    }
    return job;
  }

  /// A task for each CPU, then one for each node, and then tasks on any number of nodes.
  void add_recorded_shapes() {
    job_.readings.push_back(completed({}));
    if (job_.nodes == 0 || job_.cpus <= job_.nodes) return;
    job_.readings.push_back(completed({.cpus_per_task = job_.cpus / job_.nodes}));
    job_.readings.push_back(completed({.tasks = job_.cpus}));
  }

  const Row* row_;
  const Release* release_;
  PastJob job_;
  /// What the columns say, but for the totals.
  JobRequest recorded_;
  jobs::CountedNames gres_;
};

}  // namespace

Column column_named(std::string_view title) {
  using enum Column;
  constexpr auto columns = std::to_array<std::pair<std::string_view, Column>>({
      {"JobID", id},
      {"JobIDRaw", id},
      {"Partition", partition},
      {"ReqTRES", tres},
      {"ReqNodes", nodes},
      {"ReqCPUS", cpus},
      {"ReqMem", memory},
      {"AllocTRES", given_tres},
      {"NNodes", given_nodes},
      {"AllocNodes", given_nodes},
      {"NCPUS", given_cpus},
      {"AllocCPUS", given_cpus},
      {"Timelimit", time},
      {"TimelimitRaw", time},
      {"Constraints", constraints},
      {"Licenses", licenses},
      {"SegmentSize", segment},
      {"Exclusive", exclusive},
      {"ReqReservation", reservation},
      {"QOS", qos},
      {"SubmitLine", submit_line},
      {"JobName", text},
      {"Comment", text},
      {"AdminComment", text},
      {"SystemComment", text},
      {"Extra", text},
  });
  for (const auto& [name, column] : columns) {
    if (equal_ignoring_case(name, title)) return column;
  }
  return other;
}

PastJob read_row(const Row& row, const Release& release) { return RowReader(row, release).run(); }

bool is_submit_command(std::string_view word) {
  const std::string_view name = command_name(word);
  return name == "sbatch" || name == "srun" || name == "salloc";
}

bool read_command(std::span<const std::string> words, const Release& release, JobRequest& request) {
  const bool has_command = !words.empty() && is_submit_command(words.front());
  const bool is_batch = !has_command || command_name(words.front()) == "sbatch";
  const auto rest = read_sbatch_options(words.subspan(has_command ? 1 : 0), release, request);
  if (!has_command && !rest.empty() && rest.size() == words.size()) {
    request.fault = "it does not start with an option";
  }
  const bool has_script = is_batch && !rest.empty() &&
                          std::ranges::count(request.others, "wrap", &jobs::OtherOption::name) == 0;
  request.is_held = false;
  std::erase_if(request.others, [is_batch](const jobs::OtherOption& option) {
    const bool is_sruns_own = !is_batch && option.effect == jobs::OtherOption::Effect::foreign;
    return is_sruns_own || option.name == "dependency" || option.name == "begin" ||
           option.name == "deadline";
  });
  // An option after a word may be the program's, or follow a value that had a blank in it.
  return !has_script &&
         std::ranges::none_of(rest, [](const std::string& word) { return word.starts_with('-'); });
}

}  // namespace slurmtopo::sacct
