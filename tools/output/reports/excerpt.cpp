#include "tools/output/reports/excerpt.hpp"

#include <algorithm>

#include "model/base/secrets.hpp"
#include "model/base/text.hpp"

namespace slurmtopo::lint {
namespace {

constexpr std::string_view ellipsis = "...";

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

std::size_t columns_of(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

/// Where the character in `column`, counted from 0, begins.
std::size_t offset_of_column(std::string_view text, std::size_t column) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!continues_character(text[at]) && column-- == 0) return at;
  }
  return text.size();
}

}  // namespace

Excerpt excerpt_of(Span span, std::size_t width, const Sources& sources) {
  const auto shown = [&](std::uint32_t from, std::uint32_t to) {
    std::string text = hide_secrets(sources.text({span.file, from, to}));
    std::ranges::replace(text, '\t', ' ');
    return printable(text);
  };
  // Enough bytes to overfill the width, so that what is left unread is also cut below.
  const auto reach = static_cast<std::uint32_t>(4 * width);
  const Span line = sources.line_at(span.file, span.begin);
  const std::uint32_t begin = std::min(span.begin, line.end);
  const std::uint32_t last = std::min(line.end, begin + reach);
  const std::uint32_t end = std::clamp(span.end, begin, last);
  std::string before = shown(begin - std::min(begin - line.begin, reach), begin);
  const std::string marked = shown(begin, end);
  // A span that begins inside a secret would hide it twice.
  if (marked.starts_with(hidden_mark) && before.ends_with(hidden_mark) &&
      sources.text(span) != marked) {
    before.resize(before.size() - hidden_mark.size());
  }
  std::string rest = marked + shown(end, last);

  const std::size_t lead = columns_of(before);
  const std::size_t wanted =
      std::min(columns_of(rest), std::max(columns_of(marked), width / 4) + ellipsis.size());
  const std::size_t room = std::max(width - std::min(wanted, width), width / 4);
  if (lead > room)
    before.replace(0, offset_of_column(before, lead - room + ellipsis.size()), ellipsis);
  const std::size_t indent = std::min(lead, room);
  if (columns_of(rest) > width - indent) {
    rest.replace(offset_of_column(rest, width - indent - ellipsis.size()), rest.size(), ellipsis);
  }
  return {before + rest, indent,
          std::max<std::size_t>(std::min(columns_of(marked), width - indent), 1)};
}

}  // namespace slurmtopo::lint
