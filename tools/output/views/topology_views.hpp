#pragma once

#include <string>

#include "tools/output/palette.hpp"
#include "tools/output/views/overview.hpp"

namespace slurmtopo::views {

/// For a terminal: a tree as an outline, and any other topology as a map of its racks.
std::string draw_map(const Overview& overview, Palette palette);
/// For a terminal: how the marked nodes fall across racks.
std::string draw_spread(const Overview& overview);
/// A picture that needs no other file.
std::string draw_svg(const Overview& overview);
std::string draw_dot(const Overview& overview);
std::string topology_json(const Overview& overview);

}  // namespace slurmtopo::views
