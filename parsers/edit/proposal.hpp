#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/error.hpp"
#include "model/cluster/cluster.hpp"
#include "parsers/conf/files.hpp"

namespace slurmtopo::plan {

/// A topology file that gen wrote or the user handed in, not yet deployed.
struct ProposedTopology {
  TopologyFormat format = TopologyFormat::conf;
  std::string content;
};

/// Empty input is what a failed gen leaves in a pipe.
Error empty_input(std::string_view origin);

/// Throws if `content` is empty, or another file.
ProposedTopology recognise_topology(std::string content, std::string_view origin);

struct FileChange {
  /// As the deployed cluster's sources name it: its directory, then the file.
  std::filesystem::path path;
  /// Nothing for a file that is new.
  std::optional<std::string> before;
  /// Nothing for a file that goes.
  std::optional<std::string> after;
};

/// A deployed config as it would be.
struct Proposal {
  /// Read it as the deployed directory.
  Overlay files;
  /// Only files whose bytes differ. A file comes before the one that needs it.
  std::vector<FileChange> changes;
  /// Why the changes must not be written. `files` still shows what the user meant.
  std::optional<Error> obstacle;
};

/// Adds a change to one file, unless it is so already. It takes the place of an earlier one.
void propose_file(Proposal& proposal, const std::filesystem::path& path,
                  std::optional<std::string> after);

/// `deployed` was read from `files`, which must outlive the proposal; it may be empty.
Proposal propose_topology(const Files& files, const Cluster& deployed, ProposedTopology topology);

/// Takes over every file of Slurm's that `staged` has or names, and drops the topology, gres and
/// cgroup files that it lacks. A directory without slurm.conf stands for its topology file.
Proposal propose_directory(const Files& files, const Cluster& deployed, const Cluster& staged);

}  // namespace slurmtopo::plan
