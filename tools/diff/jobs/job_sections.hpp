#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/diff/diff.hpp"

namespace slurmtopo::plan {

/// Printable text for a report, before it is wrapped.
struct JobSection {
  struct Line {
    /// None for a line that explains the one before it.
    std::optional<Change> change;
    std::string text;
    /// It stays on one line, so that it can be pasted and no quoted value is cut in two.
    bool is_command = false;
  };

  std::string heading;
  std::vector<Line> lines;
};

/// The jobs that are lost and gained, and any replay. A section may have no lines.
std::vector<JobSection> job_sections(const Diff& diff);

}  // namespace slurmtopo::plan
