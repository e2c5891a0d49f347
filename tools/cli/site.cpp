#include "tools/cli/site.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>

#include "parsers/conf/cluster_reader.hpp"
#include "parsers/conf/conf_file.hpp"
#include "tools/system/host.hpp"

namespace slurmtopo::commands {
namespace {

namespace fs = std::filesystem;

const std::string* given(const Arguments& arguments, std::string_view option) {
  const auto found = arguments.options.find(option);
  return found == arguments.options.end() ? nullptr : &found->second.front();
}

bool is_there(const fs::path& path) {
  std::error_code unreachable;
  return fs::exists(path, unreachable);
}

fs::path normal_absolute(const fs::path& path) {
  return (fs::absolute(path / ".")).lexically_normal().parent_path();
}

std::optional<fs::path> slurm_conf_variable() {
  const char* path = std::getenv("SLURM_CONF");
  return path == nullptr || *path == '\0' ? std::nullopt : std::optional(fs::absolute(path));
}

/// In the directory itself, or above it as far as the root of its repository.
std::optional<fs::path> find_settings(const fs::path& directory) {
  constexpr std::string_view name = "slurmtopo.toml";
  if (is_there(directory / name)) return (directory / name).lexically_normal();
  std::optional<fs::path> nearest;
  for (fs::path at = normal_absolute(directory);; at = at.parent_path()) {
    if (!nearest && is_there(at / name)) nearest = at / name;
    if (is_there(at / ".git")) return nearest;
    if (at == at.root_path()) return std::nullopt;
  }
}

Settings read_settings(const Arguments& arguments, const fs::path& near) {
  if (const std::string* path = given(arguments, "settings")) {
    return {*path, sys::read_input(*path), all_settings()};
  }
  const auto path = find_settings(near);
  if (!path) return {};
  const FileContent content = sys::disk().read(*path);
  if (content.status != FileContent::Status::read) {
    throw Error(fmt::format("cannot read {}: {}", quote(path->native()), content.reason),
                "make it readable, or name another file with --settings");
  }
  return {*path, content.bytes, all_settings()};
}

Release choose_release(const Arguments& arguments, const Settings& settings) {
  const std::string* option = given(arguments, "slurm-version");
  const auto text = option != nullptr ? *option : settings.text("slurm_version");
  const Version oldest{known_releases.front().year, known_releases.front().month, 0};
  if (!text) {
    return Release([oldest]() -> Release::Choice {
      const auto installed = sys::this_host().installed_slurm();
      if (!installed) return {known_releases.back(), Release::Origin::assumed};
      if (*installed >= oldest) return {*installed, Release::Origin::installed};
      throw Error(fmt::format("the installed Slurm, {}, is older than any that slurmtopo knows",
                              to_string(*installed)),
                  fmt::format("pass --slurm-version {} or later", release_name(oldest)));
    });
  }
  const auto version = parse_version(*text);
  std::vector<std::string> names;
  bool is_known = version && *version > known_releases.back();
  for (const Version known : known_releases) {
    names.push_back(release_name(known));
    is_known = is_known || (version && release_name(*version) == names.back());
  }
  if (version && is_known) {
    return Release(*version,
                   option != nullptr ? Release::Origin::option : Release::Origin::settings);
  }
  const std::string message = quote(*text) + " is not a Slurm version that slurmtopo knows";
  const std::string help =
      fmt::format("give {} or a later one, with or without a patch level", fmt::join(names, ", "));
  throw option != nullptr ? Error(message, help) : settings.error("slurm_version", message, help);
}

}  // namespace

std::unique_ptr<Cluster> Site::read(const Files& files) const {
  return read_cluster(files, *this, release, facts());
}

void Site::refuse_to_edit_cache() const {
  if (normal_absolute(directory) != configless_cache) return;
  throw Error(
      fmt::format("{} is only this host's copy of the controller's config", configless_cache),
      "run the command on the controller's host");
}

fs::path deployed_directory(const Arguments& arguments) {
  if (const std::string* directory = given(arguments, "config-dir")) {
    std::error_code unreachable;
    if (fs::is_directory(*directory, unreachable)) return *directory;
    throw Error(fmt::format("--config-dir {} is not a directory", quote(*directory)),
                "name the directory that holds slurm.conf");
  }
  if (const auto slurm_conf = slurm_conf_variable()) return slurm_conf->parent_path();
  // common/read_config.c: _establish_config_source
  const bool is_configless = !is_there(fs::path(standard_config_directory) / "slurm.conf") &&
                             is_there(fs::path(configless_cache) / "slurm.conf");
  return is_configless ? configless_cache : standard_config_directory;
}

Site open_site(const Arguments& arguments, const fs::path& directory,
               const fs::path& settings_near) {
  Settings settings = read_settings(arguments, settings_near);
  Release release = choose_release(arguments, settings);
  ClusterLocation location{directory, normal_absolute(deployed_directory(arguments))};
  const auto named = slurm_conf_variable();
  if (named && named->has_filename() &&
      normal_absolute(named->parent_path()) == location.installed_at)
    location.slurm_conf_name = named->filename();
  return {std::move(location), std::move(settings), std::move(release)};
}

}  // namespace slurmtopo::commands
