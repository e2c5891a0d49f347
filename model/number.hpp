#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "model/conf.hpp"

namespace slurmtopo {

inline constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

/// An unsigned value as Slurm reads it: C notation (010 is 8), `k` for 1024, or UNLIMITED.
std::optional<std::uint64_t> parse_slurm_number(std::string_view text);
/// Nothing where the field is null or holds no number.
std::optional<std::uint64_t> number_of(const Field* field);
/// A boolean as Slurm reads it.
std::optional<bool> parse_slurm_boolean(std::string_view text);

}  // namespace slurmtopo
