#pragma once

#include <filesystem>
#include <vector>

#include "tools/apply/session.hpp"

/// Which version of each config file the controller has loaded. Slurm does not say, so a copy is
/// kept in .slurmtopo/loaded.
namespace slurmtopo::apply {

struct LoadedConfig {
  /// Read it as the deployed directory. Its changes are the files that were edited since.
  Overlay files;
  /// The files that may have been edited since, and of which there is no copy.
  std::vector<std::filesystem::path> unknown;
  /// False if slurm.conf and its Includes are among them.
  bool knows_slurm_conf = true;
};

/// Goes by the copy, the controller's hash, the time when it loaded its files, and theirs.
/// `deployed` was read from `files`, which must outlive the result.
LoadedConfig find_loaded(const Session& session, const Files& files, const Cluster& deployed,
                         const LiveState& live);

/// Makes the copy, of all that is known. `cluster` was read from `loaded.files`. It only warns if
/// it cannot write, since a later run does not trust a copy that is out of date.
void remember_loaded(Session& session, const LoadedConfig& loaded, const Cluster& cluster,
                     const LiveConfig& config);

}  // namespace slurmtopo::apply
