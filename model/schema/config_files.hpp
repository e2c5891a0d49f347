#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "model/schema/key.hpp"

namespace slurmtopo {

/// A file that Slurm's daemons or commands look for in the config directory.
struct ConfigFile {
  enum class Role : std::uint8_t {
    /// It can be linted alone, and one that a staged directory lacks is removed.
    main,
    /// It serves a plugin. It may hold passwords, so it is no error if this user cannot read it.
    companion,
  };

  std::string_view name;
  Role role = Role::companion;
  /// The keys that start its lines, if the model reads it as `Key=Value` lines.
  std::optional<Section> section;
  /// It is read only if this key of slurm.conf is set, and has `needed_word` in it.
  std::optional<Key> needed_key;
  std::string_view needed_word;
};

inline constexpr auto config_files = std::to_array<ConfigFile>({
    {"topology.conf", ConfigFile::Role::main, Section::tree_file},
    {"topology.yaml", ConfigFile::Role::main},
    {"gres.conf", ConfigFile::Role::main, Section::gres_file},
    {"cgroup.conf", ConfigFile::Role::main, Section::cgroup},
    {"slurm.conf", ConfigFile::Role::main, Section::global},
    {"acct_gather.conf", ConfigFile::Role::companion, Section::acct_gather},
    {"burst_buffer.conf", ConfigFile::Role::companion, Section::burst_buffer,
     Key("BurstBufferType")},
    {"burst_buffer.lua"},
    {"cli_filter.lua"},
    {"ext_sensors.conf"},
    {"helpers.conf", ConfigFile::Role::companion, Section::helpers_file, Key("NodeFeaturesPlugins"),
     "helpers"},
    {"job_container.conf"},
    {"job_submit.lua"},
    {"knl_generic.conf"},
    {"mpi.conf"},
    {"namespace.yaml"},
    {"oci.conf"},
    {"plugstack.conf"},
    {"resources.yaml"},
    {"scrun.lua"},
});

/// The names of the files that have this role.
template <ConfigFile::Role Wanted>
inline constexpr auto file_names = [] {
  std::array<std::string_view, std::ranges::count(config_files, Wanted, &ConfigFile::role)> names;
  auto* next = names.data();
  for (const ConfigFile& file : config_files) {
    if (file.role == Wanted) *next++ = file.name;
  }
  return names;
}();
inline constexpr auto main_files = file_names<ConfigFile::Role::main>;
inline constexpr auto companion_files = file_names<ConfigFile::Role::companion>;

}  // namespace slurmtopo
