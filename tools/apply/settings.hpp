#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "parsers/settings/settings.hpp"
#include "tools/apply/change.hpp"
#include "tools/system/disk.hpp"

namespace slurmtopo::apply {

/// The [apply] table of slurmtopo.toml, and the options.
struct ApplySettings {
  Policy policy;
  /// Empty for none.
  std::vector<std::string> distribute;
  std::chrono::seconds distribute_time_limit{};
  /// For each of Slurm's commands, and for the controller to come back.
  std::chrono::seconds time_limit{};
  /// How long the nodes are watched at least, even if all have registered again.
  std::optional<std::chrono::seconds> settle_time;
  std::size_t backups = 0;
  bool is_dry_run = false;
  bool rehearses = true;
  /// Whether an option or a setting names the release.
  bool is_release_stated = false;
  /// Asks a person whether to go ahead. Empty for --yes.
  std::function<bool(const std::string& question)> confirm;
};

std::vector<SettingSpec> apply_setting_specs();

/// Throws for a value that makes no sense, and for a command from a file that cannot be trusted,
/// which any file below `staged` is. `staged` may be empty.
ApplySettings read_apply_settings(const sys::Disk& disk, const Settings& settings,
                                  const std::filesystem::path& staged);

}  // namespace slurmtopo::apply
