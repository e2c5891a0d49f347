#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace slurmtopo {

/// What a node's `State`, in the files or on a controller, means for jobs.
enum class NodeState : std::uint8_t {
  /// Idle or busy.
  in_service,
  /// Slurm powers it up for a job.
  cloud,
  external,
  future,
  down,
  drained,
  failing,
  unresponsive,
};

/// Whether a job could get the node: at once, or when it is free or powered up.
constexpr bool is_available(NodeState state) { return state < NodeState::future; }

/// As slurm.conf gives it, where DRAINED is DRAIN. Nothing for a word that Slurm refuses.
std::optional<NodeState> parse_node_state(std::string_view word);

}  // namespace slurmtopo
