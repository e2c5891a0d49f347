#pragma once

#include <filesystem>
#include <set>
#include <vector>

#include "model/cluster/named_paths.hpp"
#include "parsers/conf/files.hpp"

namespace slurmtopo {

/// The paths that `pattern`, a path below `root`, matches as glob(3) would. Without a wildcard, it
/// is the pattern itself, there or not.
std::vector<std::filesystem::path> expand_pattern(const Files& files,
                                                  const std::filesystem::path& root,
                                                  const std::filesystem::path& pattern);

/// The names in the config directory that the plugins' files mention by their absolute paths, as a
/// Lua script does its modules and plugstack.conf its includes. Each may be absent.
std::set<std::filesystem::path> mentioned_files(const Files& files, const Cluster& cluster,
                                                std::string_view plugin_file);

/// The scripts, keys and other files in the directory that the config calls for, beside its
/// Includes. Each may be absent.
std::set<std::filesystem::path> named_files(const Files& files, const Cluster& cluster);

}  // namespace slurmtopo
