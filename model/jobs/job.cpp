#include "model/jobs/job.hpp"

#include <fmt/format.h>

namespace slurmtopo {

void append(SizeRanges& ranges, SizeRange range) {
  if (range.first > range.last) return;
  if (!ranges.empty() && ranges.back().last + 1 == range.first) {
    ranges.back().last = range.last;
  } else {
    ranges.push_back(range);
  }
}

std::string to_string(const SizeRanges& ranges, std::size_t most) {
  std::string text;
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    const auto [first, last] = ranges[index];
    const bool is_left_out = index + 1 >= most && index + 1 < ranges.size();
    if (is_left_out && index + 1 == most) text += ", ...";
    if (is_left_out) continue;
    if (index > 0) text += ", ";
    text += first == last ? fmt::format("{}", first) : fmt::format("{}-{}", first, last);
  }
  return text;
}

SizeRanges& JobSizes::with(Outcome outcome) {
  if (outcome == Outcome::unknown) return unknown;
  return outcome == Outcome::starts ? possible : impossible;
}

}  // namespace slurmtopo
