#include "tools/output/markdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace slurmtopo {

/// An underscore inside a word is no markup, and GPU names are full of them.
std::string markdown_text(std::string_view text) {
  const auto is_in_word = [text](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  std::string cell;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_markup =
        text[at] == '_' ? !is_in_word(at - 1) || !is_in_word(at + 1)
                        : std::string_view("\\`*[]<>|&~$").find(text[at]) != std::string_view::npos;
    if (is_markup) cell += '\\';
    cell += text[at];
  }
  return cell;
}

std::string markdown_block(std::string_view language, std::string_view lines) {
  std::size_t longest = 2;
  std::size_t run = 0;
  for (const char letter : lines) {
    run = letter == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  const std::string fence(longest + 1, '`');
  return fmt::format("{0}{1}\n{2}{0}\n", fence, language, lines);
}

}  // namespace slurmtopo
