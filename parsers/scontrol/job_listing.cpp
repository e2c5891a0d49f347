#include "parsers/scontrol/job_listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <unordered_map>

#include "model/base/text.hpp"
#include "model/releases/controller.hpp"
#include "parsers/scontrol/job_details.hpp"
#include "parsers/scontrol/printed.hpp"

namespace slurmtopo {
namespace {

/// Texts that a user chooses are taken from squeue, where they cannot pass for another field.
constexpr std::array<std::string_view, 25> squeue_columns{
    "JobArrayID",      "JobID",         "State",         "Reason",        "Partition",
    "NodeList",        "UserName",      "Account",       "QOS",           "PriorityLong",
    "Dependency",      "Reservation",   "Licenses",      "StartTime",     "EndTime",
    "Feature",         "ReqNodes",      "Prefer",        "tres-per-node", "tres-per-job",
    "tres-per-socket", "tres-per-task", "cpus-per-tres", "mem-per-tres",  "SegmentSize"};

std::span<const std::string_view> squeue_columns_of(Version version) {
  const bool has_segments = behaviour::squeue_prints_segments.holds_in(version);
  return std::span(squeue_columns).first(squeue_columns.size() - (has_segments ? 0 : 1));
}

/// "gres:gpu:h100:2", "gres/gpu:h100=2" and "gres/gpu:h100" all ask for "gpu:h100".
void add_gres_option(LiveJob& job, std::string_view option, std::string_view tres) {
  std::vector<std::string> items;
  for (const std::string_view item : split(tres)) {
    if (!item.starts_with("gres:") && !item.starts_with("gres/")) continue;
    for (const LiveCount& gres : printed_counts(item)) {
      const std::string type = gres.type.empty() ? "" : gres.type + ":";
      std::string name = gres.type.empty() ? gres.name : gres.name + ":" + gres.type;
      if (option == "gres") {
        items.push_back(fmt::format("{}:{}", name, gres.count));
      } else if (option == "tres-per-task") {
        items.push_back(fmt::format("gres/{}={}", name, gres.count));
      } else {
        items.push_back(fmt::format("{}{}", type, gres.count));
      }
      if (std::ranges::find(job.gres, name) == job.gres.end()) job.gres.push_back(std::move(name));
    }
  }
  const bool is_of_gpus = option == "tres-per-task" && std::ranges::all_of(items, [](auto& item) {
                            return item.starts_with("gres/gpu=") || item.starts_with("gres/gpu:");
                          });
  if (is_of_gpus) {
    add_gres_option(job, "gpus-per-task", tres);
  } else {
    add_option(job, option, fmt::to_string(fmt::join(items, ",")));
  }
}

void add_per_gpu_option(LiveJob& job, std::string_view option, std::string_view tres) {
  const std::vector<LiveCount> items = printed_counts(tres);
  if (!items.empty()) add_option(job, option, std::to_string(items[0].count));
}

LiveJob parse_queue_row(std::span<const std::string_view> row) {
  std::size_t next = 0;
  const auto column = [&] { return next < row.size() ? if_set(trim(row[next++])) : ""; };
  LiveJob job{.id = std::string(column())};
  job.number = printed_count(column()).value_or(0);
  if (job.number == 0) throw unexpected_output("squeue", row[0]);
  for (std::string* text :
       {&job.state, &job.reason, &job.partitions, &job.nodes, &job.user, &job.account, &job.qos}) {
    *text = column();
  }
  job.priority = printed_count(column()).value_or(0);
  for (std::string* text : {&job.dependency, &job.reservation, &job.licenses}) *text = column();
  job.start_time = printed_time(column());
  job.end_time = printed_time(column());
  job.constraint = column();
  job.required_nodes = column();
  add_option(job, "partition", job.partitions);
  add_option(job, "reservation", job.reservation);
  add_option(job, "licenses", job.licenses);
  add_option(job, "constraint", job.constraint);
  add_option(job, "nodelist", job.required_nodes);
  add_option(job, "prefer", column());
  for (const char* option : {"gres", "gpus", "gpus-per-socket", "tres-per-task"}) {
    add_gres_option(job, option, column());
  }
  for (const char* option : {"cpus-per-gpu", "mem-per-gpu"})
    add_per_gpu_option(job, option, column());
  if (const auto segment = printed_count(column()); segment > 0U) {
    job.segment = segment;
    add_option(job, "segment", std::to_string(*segment));
  }
  return job;
}

/// One of Slurm's own records, and the number that the last heading before its mark claims.
struct MarkedRecord {
  std::uint32_t number = 0;
  /// From the line before `SubmitTime`.
  std::string_view text;
};

std::vector<MarkedRecord> marked_records(std::string_view output, std::string_view mark) {
  constexpr std::string_view anchor = "\n   SubmitTime=";
  constexpr std::string_view heading = "\n\nJobId=";
  constexpr std::size_t nowhere = std::string_view::npos;
  std::vector<MarkedRecord> records;
  std::size_t start = 0;
  for (std::size_t at = output.find(anchor); at != nowhere; at = output.find(anchor, at + 1)) {
    const std::size_t time_end = output.find_first_not_of("0123456789", at + anchor.size());
    if (time_end == nowhere || !output.substr(time_end).starts_with(mark)) continue;
    const std::string_view before = output.substr(start, at - start);
    // The first record starts the output, whatever its name holds.
    const std::size_t head = records.empty() ? 0 : std::min(before.rfind(heading), before.size());
    if (!records.empty()) records.back().text = before.substr(0, head);
    const std::string_view id = trim(before.substr(head));
    const std::size_t equals = std::min(id.size(), std::string_view("JobId=").size());
    const std::size_t line = before.rfind('\n');
    start += line == nowhere ? before.size() : line;
    records.push_back({printed_count(id.substr(equals, id.find(' ') - equals)).value_or(0),
                       output.substr(start)});
  }
  return records;
}

}  // namespace

std::string JobListing::squeue_format() const {
  std::string format;
  for (const std::string_view column : squeue_columns_of(version_)) {
    format += fmt::format("{}{}:{}", format.empty() ? "" : ",", column, mark_);
  }
  return format;
}

std::vector<LiveJob> JobListing::parse_queue(std::string_view output) const {
  std::vector<LiveJob> jobs;
  std::vector<std::string_view> row;
  for (std::size_t end = 0; (end = output.find(mark_)) != std::string_view::npos;) {
    row.push_back(output.substr(0, end));
    output.remove_prefix(end + mark_.size());
    if (row.size() < squeue_columns_of(version_).size()) continue;
    jobs.push_back(parse_queue_row(row));
    row.clear();
  }
  if (!row.empty() || !trim(output).empty()) {
    throw unexpected_output("squeue", row.empty() ? output : row[0]);
  }
  return jobs;
}

void JobListing::add_details(std::vector<LiveJob>& jobs, std::string_view output,
                             const std::function<std::string(const LiveJob&)>& ask_for) const {
  const auto records_in = [this](std::string_view text) {
    std::vector<MarkedRecord> records = marked_records(text, mark_);
    if (records.empty() && !text.empty() && !text.starts_with("No jobs")) {
      throw unexpected_output("scontrol show job", text);
    }
    return records;
  };
  std::unordered_map<std::uint32_t, std::string_view> by_number;
  for (const MarkedRecord& record : records_in(output)) {
    const auto [entry, is_new] = by_number.emplace(record.number, record.text);
    if (!is_new) entry->second = {};
  }
  for (LiveJob& job : jobs) {
    std::string_view record = by_number[job.number];
    std::string alone;
    if (record.empty()) {
      alone = ask_for(job);
      // The number of an array brings up all its tasks.
      const std::vector<MarkedRecord> records = records_in(alone);
      const auto own = std::ranges::find(records, job.number, &MarkedRecord::number);
      if (!records.empty()) record = (own != records.end() ? *own : records[0]).text;
    }
    if (record.empty()) job.number = 0;
    if (!record.empty()) add_job_details(job, record);
  }
  std::erase_if(jobs, [](const LiveJob& job) { return job.number == 0; });
}

}  // namespace slurmtopo
