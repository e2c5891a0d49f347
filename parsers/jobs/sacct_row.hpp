#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "parsers/jobs/history.hpp"

/// The meaning of one row of sacct's output.
namespace slurmtopo::sacct {

enum class Column : std::uint8_t {
  other,
  /// Any text of the user's, such as JobName.
  text,
  id,
  partition,
  tres,
  nodes,
  cpus,
  memory,
  /// What the job got. It stands in where what it asked for is not listed.
  given_tres,
  given_nodes,
  given_cpus,
  time,
  constraints,
  licenses,
  segment,
  exclusive,
  reservation,
  qos,
  submit_line,
};

/// By its title, in any case.
Column column_named(std::string_view title);

class Row {
 public:
  std::string_view& operator[](Column column) {
    return cells_.at(static_cast<std::size_t>(column));
  }
  std::string_view operator[](Column column) const {
    return cells_.at(static_cast<std::size_t>(column));
  }

 private:
  std::array<std::string_view, static_cast<std::size_t>(Column::submit_line) + 1> cells_;
};

/// Fills in all but the line.
PastJob read_row(const Row& row, const Release& release);

/// Whether the word is sbatch, srun or salloc, with or without a path.
bool is_submit_command(std::string_view word);

/// Reads the options of a command or of a bare list, without those that only delay the job. Says
/// whether they are all that the job asked for: a script may hold more.
bool read_command(std::span<const std::string> words, const Release& release,
                  jobs::JobRequest& request);

}  // namespace slurmtopo::sacct
