#pragma once

#include <filesystem>

#include "parsers/inventory/byte_window.hpp"

namespace slurmtopo::sys {

/// Opens a file, a pipe, or "-" for stdin, to be read piece by piece. Failure is an `Error`.
inventory::ReadSome open_stream(const std::filesystem::path& path);

}  // namespace slurmtopo::sys
