#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace slurmtopo::plan {

struct LineRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
};

/// Lines that give way to others. Either range may be empty.
struct LineChange {
  LineRange before;
  LineRange after;
};

/// In order, with unchanged lines between them. It is near linear, and so not always the shortest.
std::vector<LineChange> diff_lines(std::span<const std::string_view> before,
                                   std::span<const std::string_view> after);

}  // namespace slurmtopo::plan
