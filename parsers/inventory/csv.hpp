#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace slurmtopo::inventory {

struct CsvRow {
  /// Without quotes and the white space around them, and without the empty ones at the end.
  std::vector<std::string> cells;
  std::uint32_t line = 1;
  /// A quote opens a cell and nothing closes it.
  bool is_broken = false;
};

/// Visits the rows that are not blank, for as long as `visit` returns true. A space as the
/// separator stands for any run of blanks.
void for_each_csv_row(std::string_view text, char separator,
                      const std::function<bool(const CsvRow&)>& visit);

}  // namespace slurmtopo::inventory
