#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "model/schema/config_files.hpp"
#include "parsers/conf/files.hpp"

namespace slurmtopo {

/// Nothing for a file that is missing; one that is there and cannot be read is an `Error`.
std::optional<std::string> read_if_present(const Files& files, const std::filesystem::path& path);

/// `path` from `directory`, by their spelling alone; it begins with ".." where it lies outside.
std::filesystem::path path_from(const std::filesystem::path& directory,
                                const std::filesystem::path& path);
/// The same, or nothing where it lies outside.
std::optional<std::filesystem::path> name_below(const std::filesystem::path& directory,
                                                const std::filesystem::path& path);

}  // namespace slurmtopo
