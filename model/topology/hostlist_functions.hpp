#pragma once

#include <optional>
#include <string_view>

#include "model/cluster/cluster.hpp"

namespace slurmtopo {

/// Whether a name is `block{b1}`, `feature{a100}` or another call of a hostlist function.
bool is_hostlist_function(std::string_view name);

/// Whether it calls one that asks the default topology, as `block{}` and `switchwith{}` do.
bool consults_topology(std::string_view name, const Release& release);

/// The node that a call such as `blockwith{n01}` is about; nothing for any other name.
std::optional<NodeId> node_of_call(std::string_view name, const Cluster& cluster);

}  // namespace slurmtopo
