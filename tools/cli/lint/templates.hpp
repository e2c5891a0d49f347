#pragma once

#include <filesystem>
#include <string_view>

#include "tools/cli/site.hpp"

/// Which files lint takes for templates, and which it leaves out.
namespace slurmtopo::commands {

/// By its name, such as slurm.conf.j2, or by its tags. A file that is deployed is none: Slurm reads
/// its tags as they stand.
bool is_template(const Site& site, const std::filesystem::path& file, std::string_view content);

/// For a search: a template by its name, of a file of Slurm's and not of another program's.
bool is_template_for_slurm(const std::filesystem::path& file);

/// The file that it becomes, such as "slurm.conf".
std::string_view template_target(const std::filesystem::path& file, std::string_view content);

/// Whether a pattern of `lint.exclude` matches the path, or a directory above it.
bool is_excluded(const Settings& settings, const std::filesystem::path& path);

}  // namespace slurmtopo::commands
