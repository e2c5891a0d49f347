#include "tools/apply/rehearsal/log.hpp"

#include <algorithm>
#include <csignal>

#include "model/base/secrets.hpp"
#include "model/base/text.hpp"

namespace slurmtopo::apply::rehearsal {
namespace {

bool mentions(std::string_view line, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(
      phrases, [line](std::string_view phrase) { return contains_ignoring_case(line, phrase); });
}

/// Without the time and the daemon's name.
std::string_view message_of(std::string_view line) {
  if (line.starts_with('[')) line.remove_prefix(line.find(']') + 1);
  if (trim(line).starts_with("slurmctld")) line.remove_prefix(line.find(':') + 1);
  return trim(line);
}

}  // namespace

std::unordered_map<std::uint32_t, JobEvents> read_job_events(std::string_view log) {
  constexpr std::string_view label = "JobId=";
  std::unordered_map<std::uint32_t, JobEvents> events;
  for (const std::string_view whole : split(log, "\n")) {
    const std::string_view line = message_of(whole);
    const std::size_t start = line.find(label);
    if (start == std::string_view::npos) continue;
    // "17", "18_3(21)", "18_*" or "19+1(20)": src/common/log.c, _jobid2fmt.
    const std::string_view rest = line.substr(start + label.size());
    const std::string_view id = rest.substr(0, rest.find_first_of(" ,:"));
    const auto parts = split(id, "_+()*");
    if (parts.empty()) continue;
    const auto number = parse_decimal(parts.size() == 3 ? parts.back() : parts.front());
    if (!number) continue;
    JobEvents& job = events[static_cast<std::uint32_t>(*number)];
    if (line.starts_with("Recovered ")) {
      job.was_recovered = true;
    } else if (mentions(line, {"sched: Allocate ", ": Started JobId"})) {
      job.was_started = true;
    } else {
      job.was_requeued |= mentions(line, {"requeue"});
      job.lacks_association |= mentions(line, {"invalid association", "invalid qos"});
      if (job.complaint.empty() && mentions(line, {"error: ", "Killing ", "requeue", "Holding "}))
        job.complaint = printable(line);
    }
  }
  return events;
}

std::vector<std::string> last_complaints(std::string_view log) {
  constexpr std::size_t most = 4;
  std::vector<std::string> complaints;
  for (const std::string_view whole : split(log, "\n")) {
    const std::string_view line = message_of(whole);
    if (!mentions(line, {"error", "fatal: ", "alloc failed"})) continue;
    if (complaints.size() == most) complaints.erase(complaints.begin());
    complaints.push_back(printable(hide_secrets(line)));
    if (line.starts_with("fatal: ")) break;
  }
  return complaints;
}

bool is_due_to_sandbox(const std::vector<std::string>& complaints, int exit_status) {
  // A shell gives 126 or 127 for a program that cannot be run, and adds 128 to a signal.
  if (exit_status == 126 || exit_status == 127 || exit_status == 128 + SIGKILL ||
      exit_status == 128 + SIGXFSZ)
    return true;
  // A crash says something of the files; a silent exit does not.
  if (complaints.empty()) return exit_status < 128;
  const auto lacks_resources = [](const std::string& line) {
    return mentions(
        line, {"Read-only file system", "No space left", "alloc failed", "Cannot allocate memory",
               "Resource temporarily unavailable", "not enough memory"});
  };
  // src/slurmctld/controller.c: ctld_assoc_mgr_init and _init_tres.
  return std::ranges::any_of(complaints, lacks_resources) ||
         mentions(complaints.back(),
                  {"must be up", "running with a database", "adding tres to the database",
                   ") to recover", "Network is unreachable"});
}

std::optional<std::string> missing_qos(const std::vector<std::string>& complaints) {
  constexpr std::string_view label = "has an invalid qos (";
  const std::size_t start = complaints.empty() ? std::string::npos : complaints.back().find(label);
  if (start == std::string::npos) return std::nullopt;
  const std::string rest = complaints.back().substr(start + label.size());
  return rest.substr(0, rest.find(')'));
}

}  // namespace slurmtopo::apply::rehearsal
