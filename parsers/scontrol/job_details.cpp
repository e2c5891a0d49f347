#include "parsers/scontrol/job_details.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "model/base/text.hpp"
#include "parsers/scontrol/printed.hpp"

// Follows `_sprint_job_info` in scontrol/info_job.c, and `_pack_default_job_details` in
// slurmctld/job_mgr.c.
namespace slurmtopo {
namespace {

/// A record's fields. The first of a name holds, since the user's own text comes late.
class JobFields {
 public:
  void add(std::string_view line) {
    for_each_printed_field(line, [this](std::string_view key, std::string_view value) {
      fields_.emplace_back(key, value);
    });
  }

  std::string_view operator[](std::string_view key) const {
    const auto found = std::ranges::find(fields_, key, &Field::first);
    return found == fields_.end() ? std::string_view{} : found->second;
  }

  /// One of the numbers in a value such as "0:0:*:1"; 0 where it is not set.
  [[nodiscard]] std::uint32_t count(std::string_view key, std::size_t place = 0) const {
    const auto parts = split((*this)[key], ":-");
    return place < parts.size() ? printed_count(parts[place]).value_or(0) : 0;
  }

 private:
  using Field = std::pair<std::string_view, std::string_view>;
  std::vector<Field> fields_;
};

LiveHolding parse_holding(std::string_view line) {
  JobFields fields;
  fields.add(line);
  return {.nodes = std::string(fields["Nodes"]),
          .cpu_ids = std::string(fields["CPU_IDs"]),
          .cpus = count_indexes(fields["CPU_IDs"]),
          .memory = parse_decimal(fields["Mem"]).value_or(0),
          .gres = printed_counts(fields["GRES"])};
}

/// "500M" or "1.50G", in megabytes. Slurm takes a larger unit only for whole halves of it.
std::string printed_megabytes(std::string_view text) {
  if (text.empty()) return {};
  const std::size_t power = std::string_view("MGTP").find(text.back());
  const std::uint64_t unit = power == std::string_view::npos ? 1 : std::uint64_t{1} << (10 * power);
  const std::uint64_t whole =
      parse_decimal(text.substr(0, text.find_first_of(".MGTP"))).value_or(0);
  return std::to_string((whole * unit) +
                        (text.find(".5") == std::string_view::npos ? 0 : unit / 2));
}

void add_count_option(LiveJob& job, std::string_view name, std::uint32_t count,
                      std::uint64_t implied = 0) {
  if (count > implied) add_option(job, name, std::to_string(count));
}

void add_size(LiveJob& job, const JobFields& fields) {
  // The lower end of NumNodes is the controller's guess. What was asked for is among the TRES.
  const std::string_view range = fields["NumNodes"];
  job.min_nodes = std::max(fields.count("NumNodes"), 1U);
  const std::uint32_t most = std::max(fields.count("NumNodes", 1), job.min_nodes);
  std::uint32_t least = job.min_nodes;
  for (const LiveCount& tres :
       printed_counts(fields[fields["ReqTRES"].empty() ? "TRES" : "ReqTRES"])) {
    if (tres.name == "node") least = std::min<std::uint64_t>(tres.count, least);
  }
  if (range.find_first_of(",:") != std::string_view::npos) {
    add_option(job, "nodes", range);
  } else if (range.find('-') != std::string_view::npos) {
    add_option(job, "nodes",
               least == most ? std::to_string(least) : fmt::format("{}-{}", least, most));
  }
  const std::uint32_t cpus_per_task = fields.count("CPUs/Task");
  const std::uint32_t tasks_per_node = fields.count("NtasksPerN:B:S:C");
  const bool needs_tasks = range.find('-') == std::string_view::npos && least > 1;
  // Without --ntasks, it prints the least number of nodes.
  const std::uint32_t tasks = fields.count("NumTasks");
  const bool lacks_cpus = job.is_pending() && fields.count("NumCPUs") < tasks;
  if (!lacks_cpus || tasks > job.min_nodes) {
    add_count_option(job, "ntasks", tasks, needs_tasks ? 0 : least);
    if (lacks_cpus) job.options.emplace_back("--overcommit");
  }
  add_count_option(job, "cpus-per-task", cpus_per_task, 1);
  add_count_option(job, "ntasks-per-node", tasks_per_node);
  add_count_option(job, "ntasks-per-socket", fields.count("NtasksPerN:B:S:C", 2));
  add_count_option(job, "ntasks-per-core", fields.count("NtasksPerN:B:S:C", 3));
  add_count_option(job, "ntasks-per-gpu", fields.count("NtasksPerTRES"));
  add_count_option(job, "mincpus", fields.count("MinCPUsNode"),
                   std::uint64_t{std::max(cpus_per_task, 1U)} * std::max(tasks_per_node, 1U));
  add_count_option(job, "sockets-per-node", fields.count("Socks/Node"));
  add_count_option(job, "cores-per-socket", fields.count("ReqB:S:C:T", 2));
  add_count_option(job, "threads-per-core", fields.count("ReqB:S:C:T", 3));
  add_count_option(job, "core-spec", fields.count("CoreSpec"));
  add_count_option(job, "thread-spec", fields.count("ThreadSpec"));
}

void add_memory_and_time(LiveJob& job, const JobFields& fields) {
  const bool is_per_gpu = std::ranges::any_of(
      job.options, [](const std::string& option) { return option.starts_with("--mem-per-gpu="); });
  if (!is_per_gpu) {
    add_option(job, "mem", printed_megabytes(fields["MinMemoryNode"]));
    add_option(job, "mem-per-cpu", printed_megabytes(fields["MinMemoryCPU"]));
  }
  if (fields["MinTmpDiskNode"] != "0")
    add_option(job, "tmp", printed_megabytes(fields["MinTmpDiskNode"]));
  if (fields["TimeLimit"] != "Partition_Limit") add_option(job, "time", fields["TimeLimit"]);
  add_option(job, "time-min", fields["TimeMin"]);
}

void add_flags(LiveJob& job, const JobFields& fields) {
  using enum LiveJob::Sharing;
  // Slurm 26.05 prints in two fields what was one.
  const std::string_view exclusive = fields["Exclusive"];
  const std::string_view shared = fields["OverSubscribe"];
  const auto share = [&](bool holds, LiveJob::Sharing sharing, std::string_view option) {
    if (!holds || job.sharing != usual) return;
    job.sharing = sharing;
    job.options.emplace_back(option);
  };
  share(exclusive == "NODE" || (exclusive.empty() && shared == "NO"), nobody, "--exclusive");
  share(exclusive == "USER" || shared == "USER", user, "--exclusive=user");
  share(exclusive == "MCS" || shared == "MCS", mcs, "--exclusive=mcs");
  share(exclusive == "TOPO" || shared == "TOPO", topology, "--exclusive=topo");
  share(shared == "YES", oversubscribed, "--oversubscribe");
  constexpr std::array<std::array<std::string_view, 3>, 6> flags{{
      {"Contiguous", "1", "--contiguous"},
      {"GresEnforceBind", "Yes", "--gres-flags=enforce-binding"},
      {"GresEnforceBind", "No", "--gres-flags=disable-binding"},
      {"SpreadJob", "Yes", "--spread-job"},
      {"SpreadSegments", "Yes", "--spread-segments"},
      {"ConsolidateSegments", "Yes", "--consolidate-segments"},
  }};
  for (const auto& [key, value, option] : flags) {
    if (fields[key] == value) job.options.emplace_back(option);
  }
  add_option(job, "switches", fields["Switches"]);
}

}  // namespace

void add_option(LiveJob& job, std::string_view name, std::string_view value) {
  if (!value.empty()) job.options.push_back(fmt::format("--{}={}", name, value));
}

void add_job_details(LiveJob& job, std::string_view record) {
  JobFields fields;
  bool is_past_holdings = false;
  bool is_in_free_text = false;
  for (const std::string_view line : printed_lines(record)) {
    const auto starts_with_any = [line](std::initializer_list<std::string_view> keys) {
      return std::ranges::any_of(keys, [line](auto key) { return line.starts_with(key); });
    };
    is_past_holdings = is_past_holdings || line.starts_with("MinCPUsNode=");
    is_in_free_text = is_in_free_text || (is_past_holdings && line.starts_with("Command="));
    if (line.starts_with("Nodes=")) {
      if (!is_past_holdings && !job.is_pending()) job.holdings.push_back(parse_holding(line));
    } else if (!is_in_free_text || starts_with_any({"Gres", "SpreadJob=", "KillO", "SegmentSize=",
                                                    "Switches=", "NtasksPerTRES="})) {
      fields.add(line);
    }
  }
  if (fields["NumNodes"].empty()) throw unexpected_output("scontrol show job", record);
  add_option(job, "exclude", fields["ExcNodeList"]);
  add_size(job, fields);
  add_memory_and_time(job, fields);
  add_flags(job, fields);
}

}  // namespace slurmtopo
