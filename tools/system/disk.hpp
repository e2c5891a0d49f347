#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "parsers/conf/files.hpp"

namespace slurmtopo::sys {

/// Config files on disk. It opens no FIFO or device, and reads none past the size limit.
const Files& disk();

/// What the user named as input: a file, a pipe, or "-" for stdin. Failure is an `Error`.
std::string read_input(const std::filesystem::path& path);

/// How messages name that input.
std::string input_name(const std::filesystem::path& path);

}  // namespace slurmtopo::sys
