#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/live/live.hpp"

namespace slurmtopo {

/// Reads jobs from squeue and scontrol. A job's name, comment and paths may hold any text, even
/// that of another job's record. So both commands are made to print a mark that no user can know:
/// squeue after each column, and scontrol after each time.
class JobListing {
 public:
  /// `mark` has at most 16 characters, and starts with no digit.
  JobListing(Version version, std::string mark) : version_(version), mark_(std::move(mark)) {}

  /// For `squeue -h -O`, which must print times in seconds since the epoch.
  [[nodiscard]] std::string squeue_format() const;
  [[nodiscard]] std::vector<LiveJob> parse_queue(std::string_view output) const;

  /// `SLURM_TIME_FORMAT` for `scontrol -d show job`.
  [[nodiscard]] std::string time_format() const { return "%s" + mark_; }
  /// Adds what only that command prints. `ask_for` gives its output for one job whose record is in
  /// doubt, or nothing if the job has gone; such a job is dropped.
  void add_details(std::vector<LiveJob>& jobs, std::string_view output,
                   const std::function<std::string(const LiveJob&)>& ask_for) const;

 private:
  Version version_;
  std::string mark_;
};

}  // namespace slurmtopo
