#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/cluster/cluster.hpp"
#include "model/schema/path_keys.hpp"

namespace slurmtopo {

inline constexpr std::string_view standard_config_directory = "/etc/slurm";

/// A file or directory that a config calls for.
struct NamedPath {
  const PathKey* key = nullptr;
  /// As written, without arguments. It may be a pattern, or hold `%n` or `%h`.
  std::string path;
  /// Of the value that names it.
  Span span;
  /// Its name in the config directory, if it lies there.
  std::optional<std::filesystem::path> name;
};

/// Only those that are written, and no defaults.
std::vector<NamedPath> named_paths(const Cluster& cluster);

/// The name in the config directory of an absolute path below /etc/slurm, or below the place where
/// the directory is installed.
std::optional<std::filesystem::path> name_in_config(const std::filesystem::path& installed_at,
                                                    const std::filesystem::path& path);

}  // namespace slurmtopo
