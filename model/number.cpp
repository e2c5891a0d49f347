#include "model/number.hpp"

#include <cerrno>
#include <cstdlib>
#include <string>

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

std::optional<std::uint64_t> number_of(const Field* field) {
  return field != nullptr ? parse_slurm_number(field->value) : std::nullopt;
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

}  // namespace slurmtopo
