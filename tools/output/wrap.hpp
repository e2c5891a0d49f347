#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace slurmtopo {

inline constexpr std::size_t terminal_width = 80;

/// `lead`, then `text` broken between words to fit a terminal, ending in a line break. Later
/// lines are indented by `indent`. A line break in the text is kept.
std::string wrap(std::string_view lead, std::string_view text, std::size_t indent);

}  // namespace slurmtopo
