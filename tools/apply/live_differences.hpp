#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "model/cluster/cluster.hpp"
#include "model/live/live.hpp"

namespace slurmtopo::apply {

/// A value that the controller has, and the files give otherwise.
struct LiveDifference {
  enum class Subject : std::uint8_t { setting, node, partition };
  enum class Cause : std::uint8_t {
    /// The change that is being planned.
    proposal,
    /// scontrol.
    live_edit,
    /// An edit to the deployed slurm.conf that is not loaded. Where there is one, a live edit of
    /// a value other than a state cannot be told from it.
    pending_edit,
    /// Nodes that slurm.conf has gained, and their places in partitions.
    added_nodes,
  };

  Subject subject = Subject::setting;
  /// Of the node or partition.
  std::string name;
  /// Empty where the node or partition itself comes or goes.
  std::string key;
  std::string live;
  std::string written;
  Cause cause = Cause::proposal;

  [[nodiscard]] bool adds() const { return key.empty() && live.empty(); }
  [[nodiscard]] bool removes() const { return key.empty() && written.empty(); }
  auto operator<=>(const LiveDifference&) const = default;
};

/// Between `live` and `after`, a change to `before`. Nodes that were created at run time are none.
std::vector<LiveDifference> live_differences(const Cluster& before, const Cluster& after,
                                             const LiveState& live);

/// What seems to differ from `files`, which the controller has loaded, because Slurm has adjusted
/// a value or prints it in a form that is not known here. Sorted, as `value_digest` gives them.
std::vector<std::string> printing_differences(const Cluster& files, const LiveState& live);
/// Of the key and both values, none of which it gives away.
std::string value_digest(const LiveDifference& difference);

/// A line for each, with nodes folded. No value of a setting is shown, since it may be a secret.
std::vector<std::string> describe(const std::vector<LiveDifference>& differences,
                                  const Release& release);

/// Whether `ReconfigFlags` makes a reconfigure pass over the file's partitions.
bool keeps_live_partitions(const Cluster& cluster);
/// Whether the node's live `Topology=` outlasts a reconfigure.
bool keeps_own_placement(const LiveNode& node, const Release& release);

}  // namespace slurmtopo::apply
