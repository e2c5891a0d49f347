#pragma once

#include <filesystem>
#include <functional>

#include "tools/output/json_text.hpp"

/// The JSON files in .slurmtopo, each of which carries the version of its format.
namespace slurmtopo::apply {

void write_stored_json(const std::filesystem::path& path, const Json& members);

/// False if there is no such file. One that `take` cannot use, or of a later format, is an `Error`.
bool read_stored_json(const std::filesystem::path& path,
                      const std::function<void(const Json&)>& take);

}  // namespace slurmtopo::apply
