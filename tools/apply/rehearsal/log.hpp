#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

/// What a second controller has logged.
namespace slurmtopo::apply::rehearsal {

struct JobEvents {
  /// It was in the saved state.
  bool was_recovered = false;
  bool was_started = false;
  bool was_requeued = false;
  /// Its account or QOS is not among those saved, which can be minutes behind the database.
  bool lacks_association = false;
  /// The first line that tells of harm.
  std::string complaint;
};

/// By `LiveJob::number`.
std::unordered_map<std::uint32_t, JobEvents> read_job_events(std::string_view log);

/// The last errors of a slurmctld that has exited, without secrets. The fatal one is last.
std::vector<std::string> last_complaints(std::string_view log);

/// Whether it has exited for want of what only the sandbox lacks: the network, a disk or memory.
bool is_due_to_sandbox(const std::vector<std::string>& complaints, int exit_status);

/// The QOS whose absence was fatal, if that is what was.
std::optional<std::string> missing_qos(const std::vector<std::string>& complaints);

}  // namespace slurmtopo::apply::rehearsal
