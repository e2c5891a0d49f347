#include "parsers/conf/named_files.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace slurmtopo {
namespace {

namespace fs = std::filesystem;

/// Scripts may name these, and they are not Slurm's to deploy.
bool is_never_deployed(const fs::path& name) {
  return name == "slurmtopo.toml" || name == "slurmdbd.conf" || *name.begin() == ".slurmtopo";
}

void add_mentions(const Files& files, const Cluster& cluster, const fs::path& name,
                  std::set<fs::path>& names) {
  const FileContent file = files.read(cluster.directory / name);
  const std::string_view comment = name.extension() == ".lua" ? "--" : "#";
  for (const std::string_view line : split(file.bytes, "\r\n")) {
    if (trim(line).starts_with(comment)) continue;
    for (const std::string_view word : split(line, " \t\"'=,;()")) {
      const auto pattern =
          word.starts_with('/') ? name_in_config(cluster.installed_at, word) : std::nullopt;
      if (!pattern) continue;
      for (const fs::path& found : expand_pattern(files, cluster.directory, *pattern)) {
        const bool is_config = found.extension() == ".lua" || found.extension() == ".conf";
        if (!is_never_deployed(found) && names.insert(found).second && is_config)
          add_mentions(files, cluster, found, names);
      }
    }
  }
}

}  // namespace

std::vector<fs::path> expand_pattern(const Files& files, const fs::path& root,
                                     const fs::path& pattern) {
  std::vector<fs::path> found(1);
  for (const fs::path& part : pattern) {
    const bool has_wildcard = part.native().find_first_of("*?[") != std::string::npos;
    std::vector<fs::path> longer;
    for (const fs::path& above : found) {
      if (!has_wildcard) {
        longer.push_back(above / part);
        continue;
      }
      for (const std::string& name : files.list(above.empty() ? root : root / above)) {
        if (::fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) == 0) longer.push_back(above / name);
      }
    }
    found = std::move(longer);
  }
  std::ranges::sort(found);
  return found;
}

std::set<fs::path> mentioned_files(const Files& files, const Cluster& cluster,
                                   std::string_view plugin_file) {
  std::set<fs::path> names;
  add_mentions(files, cluster, plugin_file, names);
  return names;
}

std::set<fs::path> named_files(const Files& files, const Cluster& cluster) {
  std::set<fs::path> names;
  for (const NamedPath& path : named_paths(cluster)) {
    if (!path.name || !path.key->is_input()) continue;
    for (const fs::path& name : expand_pattern(files, cluster.directory, *path.name)) {
      if (is_never_deployed(name)) continue;
      names.insert(name);
      if (path.key->kind == PathKey::Kind::file) add_mentions(files, cluster, name, names);
    }
  }
  for (const std::string_view name : companion_files) add_mentions(files, cluster, name, names);
  return names;
}

}  // namespace slurmtopo
