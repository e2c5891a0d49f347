#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "parsers/conf/files.hpp"

namespace slurmtopo {

/// The files of a config directory that the model holds.
inline constexpr std::array<std::string_view, 5> modelled_files{
    "topology.conf", "topology.yaml", "gres.conf", "cgroup.conf", "slurm.conf"};

/// The other files that slurmctld, slurmd or Slurm's commands look for beside slurm.conf.
inline constexpr std::array<std::string_view, 15> unmodelled_files{
    "acct_gather.conf", "burst_buffer.conf", "burst_buffer.lua",   "cli_filter.lua",
    "ext_sensors.conf", "helpers.conf",      "job_container.conf", "job_submit.lua",
    "knl_generic.conf", "mpi.conf",          "namespace.yaml",     "oci.conf",
    "plugstack.conf",   "resources.yaml",    "scrun.lua"};

/// Nothing for a file that is missing; one that is there and cannot be read is an `Error`.
std::optional<std::string> read_if_present(const Files& files, const std::filesystem::path& path);

/// `path` from `directory`, by their spelling alone; it begins with ".." where it lies outside.
std::filesystem::path path_from(const std::filesystem::path& directory,
                                const std::filesystem::path& path);
/// The same, or nothing where it lies outside.
std::optional<std::filesystem::path> name_below(const std::filesystem::path& directory,
                                                const std::filesystem::path& path);

}  // namespace slurmtopo
