#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "parsers/edit/patch_reader.hpp"
#include "tools/apply/history.hpp"
#include "tools/apply/session.hpp"

namespace slurmtopo::apply {

/// What apply was asked to deploy.
struct Input {
  Source source = Source::backup;
  /// For the log.
  std::string name = "--rollback";
  /// Empty unless it is a directory other than the deployed one.
  std::filesystem::path staged;
  plan::ProposedTopology topology;
  /// In the place of `topology`.
  std::optional<std::vector<plan::FilePatch>> patch;
  /// For a rollback. With none, the proposal is the deployed config as it is.
  std::optional<Rollback> backup;
  /// The N of `--rollback N`.
  std::optional<std::uint32_t> returns_to;

  /// The deployed directory itself, edited where it lies.
  [[nodiscard]] bool is_in_place() const { return source == Source::directory && staged.empty(); }
  [[nodiscard]] plan::Proposal propose(const Session& session, const Files& files,
                                       const Cluster& deployed) const;
  /// The files that are no longer as the change to be rolled back left them.
  [[nodiscard]] std::vector<std::filesystem::path> edited_since(
      const Session& session, const plan::Proposal& proposal) const;
  /// The writes, with the symlinks and the attributes that they have or get.
  [[nodiscard]] ChangeRecord record(const Session& session,
                                    std::span<const plan::FileChange> writes) const;
};

}  // namespace slurmtopo::apply
