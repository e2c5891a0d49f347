#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lint/engine/engine.hpp"
#include "model/cluster/cluster.hpp"
#include "model/live/live.hpp"
#include "parsers/edit/proposal.hpp"
#include "tools/apply/live_differences.hpp"

namespace slurmtopo::apply {

enum class Source : std::uint8_t { topology_file, directory, backup };

/// What the admin has asked for and said about the site.
struct Policy {
  /// Names of guards.
  std::vector<std::string> allowed;
  bool may_reconfigure = true;
  /// A change may remove or move the lesser of these.
  double max_share = 0.1;
  std::uint32_t max_nodes = 72;
  /// Whatever these say, one idle node or rack may go. A site that sets them means them.
  bool spares_one_rack = true;
  /// By a command that distributes them, or because the directory is shared.
  bool files_reach_nodes = false;
  lint::Options lint;

  [[nodiscard]] bool allows(std::string_view guard) const;
};

inline constexpr std::uint32_t most_futile_reconfigures = 3;

/// What is known beyond the files and the controller's answers.
struct Circumstances {
  std::string host_name;
  /// Of the slurmctld on this machine.
  std::optional<Version> installed;
  /// Whether reconfiguring alone has been tried in vain on these files and this controller.
  bool is_stuck = false;
  /// How an earlier failure speaks against this change.
  std::optional<Error> earlier_failure;
  /// Names in the topology that were no nodes at the last reconfigure.
  std::vector<std::string> awaited_nodes;
  /// The files that may differ from what the controller has loaded, in ways that are not known.
  std::vector<std::filesystem::path> unknown_files;
  bool knows_slurm_conf = true;
  /// For a rollback, the files that are no longer as that change left them.
  std::vector<std::filesystem::path> edited_since;
  /// The nodes whose slurmd has registered from another host, and whether one has from this host.
  std::vector<std::string> remote_nodes;
  bool has_local_slurmd = false;
  /// Of the paths that the change brings into use, a line for each that will not work, and a
  /// note for each that could not be checked.
  std::vector<std::string> unusable_paths;
  std::vector<std::string> unchecked_paths;

  [[nodiscard]] bool is_this_host(std::string_view name) const;
};

/// All that a plan is made from. What it refers to must outlive the plan.
struct Request {
  Source source = Source::topology_file;
  const Files& deployed_files;
  const plan::Proposal& proposal;
  /// Read from `deployed_files`, and from `proposal.files`.
  const Cluster& before;
  const Cluster& after;
  /// What the controller has loaded, as far as that is known, and otherwise `before`.
  const Files& loaded_files;
  const Cluster& loaded;
  /// The deployed directory itself was applied. Then `before` is `loaded`, and the edits that were
  /// made since are the proposal.
  bool is_in_place = false;
  /// Null where no controller was asked.
  const LiveState* live = nullptr;
  Policy policy;
  Circumstances circumstances;
};

/// What the guards judge: a request, and what several of them need to know of it.
struct PlannedChange : Request {
  std::span<const plan::FileChange> writes;
  /// What `after` triggers, and the errors among them that `before` does not.
  std::vector<lint::Finding> findings;
  std::vector<lint::Finding> added_errors;
  /// The keys that only a restart takes, by the files alone.
  std::span<const std::string> needs_restart;
  /// What loading `after` would alter, other than topologies.
  std::vector<LiveDifference> differences;
  /// Whether the controller has the topology that `before` describes.
  bool runs_deployed_topology = true;
  /// The nodes that leave a block, a switch or the cluster, and how many there were to begin with.
  std::vector<std::string> displaced;
  std::uint32_t node_count = 0;

  /// Whether some job has nodes.
  [[nodiscard]] bool has_running_jobs() const;
  /// Those of one cause that a reconfigure acts on, given `ReconfigFlags`.
  [[nodiscard]] std::vector<LiveDifference> loaded_differences(LiveDifference::Cause cause) const;
};

/// "7, 12, 30 and 2 more".
std::string some_ids(std::vector<std::string> ids);

/// The host of the primary controller, without its address.
std::string_view primary_host(const LiveConfig& config);

}  // namespace slurmtopo::apply
