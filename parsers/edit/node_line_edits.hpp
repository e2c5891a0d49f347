#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/cluster/cluster.hpp"

namespace slurmtopo {

/// Replaces the value of a key on the line, or adds the key at its end.
Edit set_key(const Sources& sources, const Record& record, std::string_view key,
             std::string_view value);

/// Gives each defined node its weight, and splits a line only if its nodes get different ones.
/// Nothing if such a line has a list, of ports say, that cannot be split with it.
std::optional<std::vector<Edit>> set_weights(const Cluster& cluster,
                                             std::span<const std::uint32_t> weights);

}  // namespace slurmtopo
