#include "tools/apply/loaded_config.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <ctime>
#include <map>
#include <set>

#include "model/cluster/settings.hpp"
#include "model/releases/controller.hpp"
#include "parsers/conf/config_files.hpp"
#include "parsers/conf/slurm_hash.hpp"
#include "parsers/host/this_host.hpp"
#include "tools/apply/file_differences.hpp"

namespace slurmtopo::apply {
namespace {

namespace fs = std::filesystem;
using Instant = std::chrono::nanoseconds;

Instant instant_of(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + Instant(time.tv_nsec);
}

/// BOOT_TIME is only exact to the second, and before 23.11 a reconfigure leaves it alone. But each
/// load writes last_config_lite: slurmctld/read_config.c, dump_config_state_lite.
Instant load_time(const sys::Disk& disk, const LiveConfig& config) {
  std::tm local{.tm_isdst = -1};
  if (::strptime(config.boot_time.c_str(), "%Y-%m-%dT%H:%M:%S", &local) == nullptr) return {};
  const Instant boot = std::chrono::seconds(std::mktime(&local));
  const auto stamp =
      disk.status(fs::path(live_value(config.values, "StateSaveLocation")) / "last_config_lite");
  const Instant stamped = stamp ? std::max(boot, instant_of(stamp->st_mtim)) : boot;
  // A later one is from a reconfigure that failed, or from a file server's clock.
  return behaviour::reconfigure_starts_afresh.holds_in(config.version)
             ? std::min<Instant>(stamped, boot + std::chrono::seconds(1))
             : stamped;
}

/// From "Different Ours=0x1f Slurmctld=0x2e".
std::optional<std::uint32_t> controller_hash(const LiveConfig& config) {
  const std::size_t at = config.hash.rfind("=0x");
  if (at == std::string::npos) return std::nullopt;
  const std::string_view digits = std::string_view(config.hash).substr(at + 3);
  std::uint32_t hash = 0;
  std::from_chars(digits.begin(), digits.end(), hash, 16);
  return hash;
}

struct CopiedFile {
  /// Nothing where there was no such file.
  std::optional<std::string> content;
  /// slurm.conf or one of its Includes.
  bool is_hashed = false;
  bool operator==(const CopiedFile&) const = default;
};

/// slurmtopo-apply(1) gives the format.
struct LoadedCopy {
  Instant load_time{-1};
  std::optional<std::uint32_t> hash;
  /// Relative to the config directory, unless it lies outside.
  std::map<fs::path, CopiedFile> files;
  bool operator==(const LoadedCopy&) const = default;
};

/// One that is damaged, or closed to this user, is as good as none.
LoadedCopy read_copy(const Session& session) {
  const fs::path directory = session.state.loaded_path();
  LoadedCopy copy;
  try {
    read_stored_json(session.disk, directory / "loaded.json", [&](const Json& stored) {
      copy.load_time = Instant(stored.at("load_time").get<std::int64_t>());
      if (stored.contains("hash")) copy.hash = stored.at("hash").get<std::uint32_t>();
      for (const Json& entry : stored.at("files")) {
        CopiedFile& file = copy.files[entry.at("path").get<std::string>()];
        file.is_hashed = entry.value("hashed", false);
        if (!entry.contains("copy")) continue;
        file.content =
            read_if_present(session.disk, directory / entry.at("copy").get<std::string>());
        if (!file.content) throw Error("a copy is missing");
      }
    });
  } catch (const Error&) {
    return {};
  }
  return copy;
}

void write_copy(Session& session, const LoadedCopy& copy) {
  const fs::path directory = session.state.loaded_path();
  const fs::path private_file = directory.parent_path() / "lock";
  session.disk.remove(directory / "loaded.json");
  session.disk.remove_tree(directory);
  session.disk.make_directories(directory, sys::Disk::Access::owner_only);
  Json stored{{"load_time", copy.load_time.count()}, {"files", Json::array()}};
  if (copy.hash) stored["hash"] = *copy.hash;
  for (const auto& [name, file] : copy.files) {
    Json entry{{"path", name.native()}};
    if (file.is_hashed) entry["hashed"] = true;
    if (file.content) {
      const auto kept = fmt::format("{}-{}", stored["files"].size() + 1, name.filename().native());
      session.disk.write(directory / kept, *file.content, private_file);
      entry["copy"] = kept;
    }
    stored["files"].push_back(std::move(entry));
  }
  write_stored_json(session.disk, directory / "loaded.json", stored);
}

fs::path path_in(const Cluster& cluster, const fs::path& name) {
  return (cluster.directory / name).lexically_normal();
}

fs::path name_in(const Cluster& cluster, const fs::path& path) {
  return name_below(cluster.directory, path).value_or(fs::absolute(path));
}

/// Every file that the config has or could have, and whether the controller's hash covers it.
std::map<fs::path, bool> files_of(const Cluster& cluster) {
  std::map<fs::path, bool> is_hashed;
  for (const ConfigFile& file : config_files) {
    if (file.role != ConfigFile::Role::database) is_hashed[file.name] = false;
  }
  for (const ConfigScript& script : scripts_of(cluster)) is_hashed[script.name] = false;
  for (FileId file = 0; file < cluster.sources.size(); ++file) {
    is_hashed[name_in(cluster, cluster.sources[file].path)] |=
        cluster.slurm_conf && cluster.slurm_conf->holds(file);
  }
  return is_hashed;
}

/// The controller shows its topology, and a program is read each time that it runs.
std::set<fs::path> files_that_never_wait_unseen(const Cluster& cluster) {
  std::set<fs::path> names{file_name(TopologyFormat::conf), file_name(TopologyFormat::yaml)};
  for (const ConfigScript& script : scripts_of(cluster)) {
    if (!script.is_shipped) names.insert(script.name);
  }
  for (FileId file = 0; file < cluster.sources.size(); ++file) {
    if (cluster.topology_lines && cluster.topology_lines->holds(file))
      names.insert(name_in(cluster, cluster.sources[file].path));
  }
  return names;
}

/// A file that was removed has no time, but what it set may still show.
bool shows_traces_of(const fs::path& name, const Session& session, const Cluster& deployed,
                     const LiveState& live) {
  if (name == "cgroup.conf") {
    const auto is_on = [&](Key key) { return live_value(live.config.values, key) == "yes"; };
    const std::string_view plugin = live_value(live.config.values, "CgroupPlugin");
    return (!plugin.empty() && plugin != "autodetect") || is_on("ConstrainCores") ||
           is_on("ConstrainDevices") || is_on("ConstrainRAMSpace") || is_on("ConstrainSwapSpace");
  }
  const std::string here = session.host.name();
  const bool serves_nodes = is_configless(deployed) || session.settings.policy.files_reach_nodes;
  return name == "gres.conf" && std::ranges::any_of(live.nodes, [&](const LiveNode& node) {
           return node.has_registered && node.gres.find("gpu") != std::string::npos &&
                  (serves_nodes || means_host(node.host, here));
         });
}

}  // namespace

LoadedConfig find_loaded(const Session& session, const Files& files, const Cluster& deployed,
                         const LiveState& live) {
  const LoadedCopy copy = read_copy(session);
  const Instant loaded_at = load_time(session.disk, live.config);
  const bool is_same_load = copy.load_time == loaded_at;
  const bool is_match = live.config.runs_deployed_slurm_conf;
  const bool has_slurm_conf =
      copy.hash && (is_match ? is_same_load && copy.hash == slurm_hash(deployed)
                             : copy.hash == controller_hash(live.config));
  LoadedConfig loaded{.files = Overlay(&files), .knows_slurm_conf = is_match || has_slurm_conf};
  auto open = files_of(deployed);
  for (const auto& [name, file] : copy.files) {
    if (!(file.is_hashed ? has_slurm_conf : is_same_load)) continue;
    open.erase(name);
    const FileContent now = files.read(path_in(deployed, name));
    if (!file.content && now.status == FileContent::Status::read) {
      loaded.files.remove(path_in(deployed, name));
    } else if (file.content &&
               (now.status == FileContent::Status::missing ||
                (now.status == FileContent::Status::read && now.bytes != *file.content))) {
      loaded.files.write(path_in(deployed, name), *file.content);
    }
  }
  // Unlike the time of the last edit, ctime is also set by cp -p, rsync and mv.
  const auto is_newer = [&](const fs::path& path) {
    const auto status = session.disk.status(path);
    return status && instant_of(status->st_ctim) >= loaded_at;
  };
  const auto seen_otherwise = files_that_never_wait_unseen(deployed);
  for (const auto& [name, is_hashed] : open) {
    if (is_hashed || seen_otherwise.contains(name)) continue;
    const fs::path path = path_in(deployed, name);
    const auto earlier = copy.files.find(name);
    const bool may_be_gone = !session.disk.exists(path) && is_newer(deployed.directory) &&
                             ((earlier != copy.files.end() && earlier->second.content) ||
                              shows_traces_of(name, session, deployed, live));
    if (is_newer(path) || may_be_gone) loaded.unknown.push_back(path);
  }
  if (!loaded.knows_slurm_conf)
    loaded.unknown.push_back(path_in(deployed, deployed.slurm_conf_name));
  return loaded;
}

void remember_loaded(Session& session, const LoadedConfig& loaded, const Cluster& cluster,
                     const LiveConfig& config) {
  LoadedCopy copy{.load_time = load_time(session.disk, config)};
  if (loaded.knows_slurm_conf) copy.hash = slurm_hash(cluster);
  for (const auto& [name, is_hashed] : files_of(cluster)) {
    const fs::path path = path_in(cluster, name);
    if (is_hashed ? !loaded.knows_slurm_conf : std::ranges::count(loaded.unknown, path) > 0)
      continue;
    FileContent file = loaded.files.read(path);
    if (file.status == FileContent::Status::read)
      copy.files[name] = {std::move(file.bytes), is_hashed};
    if (file.status == FileContent::Status::missing) copy.files[name] = {};
  }
  try {
    if (copy != read_copy(session)) write_copy(session, copy);
  } catch (const Error& error) {
    session.console.warn(error.what(),
                         "without this copy, a later run may not be able to show pending edits");
  }
}

}  // namespace slurmtopo::apply
