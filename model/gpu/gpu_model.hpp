#pragma once

#include <string>
#include <string_view>

namespace slurmtopo {

/// In lower case, with no separator except between digits: rack1_1 is not rack11.
std::string plain_spelling(std::string_view name);

/// The same for two types of one GPU model, whatever their case, separators, vendor prefix, and
/// order of memory and bus.
std::string gpu_model_key(std::string_view type);

/// Whether a type names a MIG slice, as 1g.5gb and a100_3g.20gb do.
bool is_mig_profile(std::string_view type);

}  // namespace slurmtopo
