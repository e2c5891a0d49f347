#pragma once

#include <filesystem>

#include "model/cluster/cluster.hpp"
#include "model/cluster/named_paths.hpp"
#include "parsers/conf/files.hpp"

namespace slurmtopo {

/// Where the Includes of a config directory are found.
struct IncludeRoots {
  const Files* files = nullptr;
  /// Where the directory will be installed. An absolute Include below it, or below /etc/slurm,
  /// names a file of the directory that is being read.
  std::filesystem::path installed_at;
};

/// Reads a file of `cluster.sources` and all that it includes. Problems go to the cluster.
ConfFile read_conf_file(Cluster& cluster, FileId file, const IncludeRoots& roots);

/// Throws if `include` takes a file past a limit. The numbers are those of what was read before it.
void check_include_limits(const Sources& sources, const Include& include, std::size_t depth,
                          std::size_t includes, std::size_t bytes);

}  // namespace slurmtopo
