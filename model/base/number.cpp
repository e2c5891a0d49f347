#include "model/base/number.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <string>

#include "model/base/text.hpp"

namespace slurmtopo {

std::optional<std::uint64_t> parse_slurm_number(std::string_view text) {
  if (equal_ignoring_case(text, "UNLIMITED") || equal_ignoring_case(text, "INFINITE")) {
    return unlimited;
  }
  const std::string digits(text);
  char* end = nullptr;
  errno = 0;
  const std::uint64_t number = std::strtoull(digits.c_str(), &end, 0);
  const std::string_view rest = end;
  if (errno != 0 || text.starts_with('-')) return std::nullopt;
  if (rest == "k" || rest == "K") return number * 1024;
  return rest.empty() ? std::optional(number) : std::nullopt;
}

std::optional<bool> parse_slurm_boolean(std::string_view text) {
  for (const std::string_view yes : {"yes", "up", "true", "1"}) {
    if (equal_ignoring_case(text, yes)) return true;
  }
  for (const std::string_view no : {"no", "down", "false", "0"}) {
    if (equal_ignoring_case(text, no)) return false;
  }
  return std::nullopt;
}

std::int64_t leading_integer(std::string_view text) {
  return std::strtoll(std::string(text).c_str(), nullptr, 10);
}

std::optional<std::string_view> after_leading_real(std::string_view text) {
  const std::string digits(text);
  char* end = nullptr;
  errno = 0;
  static_cast<void>(std::strtod(digits.c_str(), &end));
  if (errno != 0) return std::nullopt;
  return text.substr(static_cast<std::size_t>(end - digits.c_str()));
}

std::optional<std::uint64_t> parse_slurm_time(std::string_view text) {
  if (text == "-1" || equal_ignoring_case(text, "UNLIMITED") ||
      equal_ignoring_case(text, "INFINITE")) {
    return unlimited;
  }
  const auto dashes = std::ranges::count(text, '-');
  const auto colons = std::ranges::count(text, ':');
  const auto numbers = split(text, "-:");
  if (text.find_first_not_of("0123456789-:") != std::string_view::npos || dashes > 1 ||
      colons > 2 || (dashes == 1 && text.find(':') < text.find('-')) ||
      std::ssize(numbers) < (colons == 0 ? 1 : 1 + dashes + colons)) {
    return std::nullopt;
  }
  constexpr std::array<std::uint32_t, 4> units{86400, 3600, 60, 1};
  std::size_t unit = colons == 2 ? 1 : 2;
  if (dashes == 1) unit = 0;
  // Slurm counts in an int, and refuses what comes out negative.
  std::uint32_t seconds = 0;
  for (const std::string_view number : numbers) {
    seconds += static_cast<std::uint32_t>(leading_integer(number)) * units.at(unit++);
  }
  if (text.starts_with('-')) seconds = 0U - seconds;
  if (static_cast<std::int32_t>(seconds) < 0) return std::nullopt;
  return seconds;
}

}  // namespace slurmtopo
