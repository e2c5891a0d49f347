#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "tools/apply/change.hpp"
#include "tools/apply/state_directory.hpp"
#include "tools/cli/invocation.hpp"

namespace slurmtopo::commands {

/// What apply was asked to deploy.
class ApplyInput {
 public:
  /// Reads a topology file at once: a pipe must not keep the lock waiting.
  explicit ApplyInput(const Invocation& invocation);

  [[nodiscard]] apply::Source source() const { return source_; }
  /// For the log.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool is_standard_input() const { return path_ == "-"; }
  /// Empty unless it is a directory other than the deployed one.
  [[nodiscard]] const std::filesystem::path& staged() const { return staged_; }

  /// For a rollback. With none, the proposal is the deployed config as it is.
  void return_to(apply::StateDirectory::Backup backup) { backup_ = std::move(backup); }

  [[nodiscard]] plan::Proposal propose(const Site& site, const Files& files,
                                       const Cluster& deployed) const;
  /// The files that are no longer as the change to be rolled back left them.
  [[nodiscard]] std::vector<std::filesystem::path> edited_since(
      const Site& site, const plan::Proposal& proposal) const;
  /// The writes, with the symlinks and the attributes that they have or get.
  [[nodiscard]] apply::ChangeRecord record(const Site& site,
                                           std::span<const plan::FileChange> writes) const;

 private:
  [[nodiscard]] apply::FileState new_state(const Site& site, const apply::FileStep& step) const;

  apply::Source source_ = apply::Source::backup;
  std::filesystem::path path_;
  std::filesystem::path staged_;
  plan::ProposedTopology topology_;
  std::optional<apply::StateDirectory::Backup> backup_;
};

/// Throws if SlurmUser could not read a file of `after` that `record` creates, or its topology
/// file. That would end the controller.
void check_controller_may_read(const Site& site, const apply::ChangeRecord& record,
                               const Cluster& after, const LiveConfig& config);

}  // namespace slurmtopo::commands
