#pragma once

#include <tsl/robin_map.h>

#include <string_view>
#include <utility>

namespace slurmtopo {

/// For as many names as a cluster has nodes or switches. One array with the hashes in it costs a
/// look-up one cache miss, where std::unordered_map takes three. An insertion moves the entries.
template <class Value, class Name = std::string_view>
using NameMap = tsl::robin_map<Name, Value, std::hash<Name>, std::equal_to<>,
                               std::allocator<std::pair<Name, Value>>, true>;

}  // namespace slurmtopo
