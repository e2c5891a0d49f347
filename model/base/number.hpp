#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

namespace slurmtopo {

inline constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

/// An unsigned value as Slurm reads it: C notation (010 is 8), `k` for 1024, or UNLIMITED.
std::optional<std::uint64_t> parse_slurm_number(std::string_view text);
/// A boolean as Slurm reads it.
std::optional<bool> parse_slurm_boolean(std::string_view text);
/// The number that a text starts with, or 0, as C's `strtol` gives it.
std::int64_t leading_integer(std::string_view text);
/// What follows the real number that a text starts with; nothing if that is out of range.
std::optional<std::string_view> after_leading_real(std::string_view text);
/// A time such as 90 (minutes), 1:30:00 or 2-12 in seconds, or `unlimited`.
std::optional<std::uint64_t> parse_slurm_time(std::string_view text);

}  // namespace slurmtopo
