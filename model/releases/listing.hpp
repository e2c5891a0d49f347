#pragma once

#include "model/releases/release.hpp"

/// How releases differ in what `scontrol show topology` prints.
namespace slurmtopo::behaviour {

inline constexpr Behaviour lists_aggregates_and_sizes{.since = {24, 11}};
/// Later releases list the defined nodes of a leaf switch, sorted and folded.
inline constexpr Behaviour lists_leaves_as_written{.until = {25, 5}};

}  // namespace slurmtopo::behaviour
