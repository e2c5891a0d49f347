#pragma once

#include <string>
#include <string_view>

namespace slurmtopo {

/// One line of text that stays text in Markdown, also in the cell of a table.
std::string markdown_text(std::string_view text);
/// Lines in a fence that none of them can close.
std::string markdown_block(std::string_view language, std::string_view lines);

}  // namespace slurmtopo
