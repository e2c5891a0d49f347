#pragma once

#include <filesystem>
#include <string_view>

#include "parsers/hardware/hardware.hpp"

namespace slurmtopo::commands {

using OutputReader = void (*)(const SavedOutput&, const Release&, Hardware&);

/// Where the user's `[NODES=]FILE` is looked up, and what holds where it names no nodes.
struct OutputDefaults {
  std::filesystem::path directory;
  std::string nodes;
};

void read_saved_output(std::string_view argument, const OutputDefaults& defaults, OutputReader read,
                       const Release& release, Hardware& hardware);

}  // namespace slurmtopo::commands
