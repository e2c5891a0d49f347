#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "parsers/settings/settings.hpp"
#include "tools/apply/change.hpp"

namespace slurmtopo::apply {

/// The [apply] table of slurmtopo.toml.
struct ApplySettings {
  Policy policy;
  /// Empty for none.
  std::vector<std::string> distribute;
  std::chrono::seconds distribute_time_limit{};
  /// For each of Slurm's commands, and for the controller to come back.
  std::chrono::seconds time_limit{};
  /// How long nodes get to register again before the result is judged.
  std::chrono::seconds settle_time{};
  std::size_t backups = 0;
};

std::vector<SettingSpec> apply_setting_specs();

/// Throws for a value that makes no sense, and for a command from a file that cannot be trusted,
/// which any file below `staged` is. `staged` may be empty.
ApplySettings read_apply_settings(const Settings& settings, const std::filesystem::path& staged);

}  // namespace slurmtopo::apply
