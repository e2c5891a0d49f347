#pragma once

#include <optional>
#include <string_view>

#include "model/base/node_set.hpp"

namespace slurmtopo {

/// A list of CPUs or cores such as `0-7,16`, with or without brackets. Nothing if it is no such
/// list, or a range runs backwards or past the most CPUs that a node can have.
std::optional<NodeSet> parse_index_list(std::string_view text);

}  // namespace slurmtopo
