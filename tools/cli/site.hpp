#pragma once

#include <filesystem>
#include <memory>

#include "model/cluster/cluster.hpp"
#include "parsers/conf/files.hpp"
#include "parsers/settings/settings.hpp"
#include "tools/cli/arguments.hpp"
#include "tools/system/disk.hpp"

namespace slurmtopo::commands {

/// A config directory, which need not exist, with the settings and the release that apply to it.
struct Site {
  std::filesystem::path directory;
  /// Where the config is, or will be, deployed; absolute.
  std::filesystem::path installed_at;
  Settings settings;
  Release release;

  [[nodiscard]] SiteFacts facts() const { return {.plugins = settings.list("site_plugins")}; }
  /// Pass an `Overlay` for the config as it would be.
  [[nodiscard]] std::unique_ptr<Cluster> read(const Files& files = sys::disk()) const;
};

/// --config-dir, which must exist, else the directory of $SLURM_CONF, else /etc/slurm.
std::filesystem::path deployed_directory(const Arguments& arguments);

/// `settings_near` is where the search for slurmtopo.toml starts.
Site open_site(const Arguments& arguments, const std::filesystem::path& directory,
               const std::filesystem::path& settings_near);

}  // namespace slurmtopo::commands
