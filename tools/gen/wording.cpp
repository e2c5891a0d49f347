#include "tools/gen/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace slurmtopo::gen {

std::string list_briefly(std::span<const std::string> items) {
  constexpr std::size_t most_shown = 8;
  const std::size_t shown = std::min(items.size(), most_shown);
  std::string text = fmt::to_string(fmt::join(items.first(shown), ", "));
  if (shown < items.size())
    text += fmt::format(" and {} more", fmt::group_digits(items.size() - shown));
  return text;
}

}  // namespace slurmtopo::gen
