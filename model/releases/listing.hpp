#pragma once

#include "model/releases/release.hpp"

/// How releases differ in what `scontrol show topology` prints.
namespace slurmtopo::behaviour {

// topology_block.c: _print_topo_record
inline constexpr Behaviour lists_aggregates_and_sizes{.since = {24, 11}};
// tree/switch_record.c: switch_record_validate
/// Later releases list the defined nodes of a leaf switch, sorted and folded.
inline constexpr Behaviour lists_leaves_as_written{.until = {25, 5}};

}  // namespace slurmtopo::behaviour
