#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/schema/key.hpp"
#include "tools/output/palette.hpp"

namespace slurmtopo::views {

/// Every key of any file and release, each once.
std::vector<std::string_view> key_names();

/// What `explain` says of a key, in each place where it can stand. Empty if Slurm has no such key.
std::string key_text(Key key, Palette palette);

}  // namespace slurmtopo::views
