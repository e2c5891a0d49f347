#include "parsers/conf/characters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace slurmtopo {
namespace {

struct Lookalike {
  std::string_view bytes;
  std::string_view name;
  std::string_view meant;
};

constexpr auto lookalikes = std::to_array<Lookalike>({
    {byte_order_mark, "a byte-order mark (U+FEFF)", ""},
    {"\u00A0", "a no-break space (U+00A0)", " "},
    {"\u00AD", "a soft hyphen (U+00AD)", ""},
    {"\u2002", "an en space (U+2002)", " "},
    {"\u2003", "an em space (U+2003)", " "},
    {"\u2007", "a figure space (U+2007)", " "},
    {"\u2009", "a thin space (U+2009)", " "},
    {"\u200A", "a hair space (U+200A)", " "},
    {"\u200B", "a zero-width space (U+200B)", ""},
    {"\u200C", "a zero-width non-joiner (U+200C)", ""},
    {"\u200D", "a zero-width joiner (U+200D)", ""},
    {"\u200E", "a left-to-right mark (U+200E)", ""},
    {"\u200F", "a right-to-left mark (U+200F)", ""},
    {"\u2010", "a typographic hyphen (U+2010)", "-"},
    {"\u2011", "a no-break hyphen (U+2011)", "-"},
    {"\u2013", "an en dash (U+2013)", "-"},
    {"\u2014", "an em dash (U+2014)", "-"},
    {"\u201C", "a curly quote (U+201C)", "\""},
    {"\u201D", "a curly quote (U+201D)", "\""},
    {"\u201E", "a low curly quote (U+201E)", "\""},
    {"\u2028", "a line separator (U+2028)", "\n"},
    {"\u202F", "a narrow no-break space (U+202F)", " "},
    {"\u2060", "a word joiner (U+2060)", ""},
    {"\u2212", "a minus sign (U+2212)", "-"},
    {"\u3000", "an ideographic space (U+3000)", " "},
    {"\xA0", "a Latin-1 no-break space (byte A0)", " "},
    {"\x1A", "a DOS end-of-file mark (byte 1A)", ""},
});
constexpr std::string_view lookalike_first_bytes = "\xEF\xC2\xE2\xE3\xA0\x1A";

const Lookalike* lookalike_at(std::string_view content, std::size_t at) {
  if (lookalike_first_bytes.find(content[at]) == std::string_view::npos) return nullptr;
  // After another high byte, A0 is part of a UTF-8 letter.
  const bool is_inside_letter = at > 0 && static_cast<unsigned char>(content[at - 1]) > 0x7F;
  if (content[at] == '\xA0' && is_inside_letter) return nullptr;
  const auto* found = std::ranges::find_if(lookalikes, [&](const Lookalike& lookalike) {
    return content.substr(at).starts_with(lookalike.bytes);
  });
  return found == lookalikes.end() ? nullptr : found;
}

/// Where Slurm reads names: not in comments, nor in the prose of a quoted Reason.
std::vector<Span> parts_with_names(const Sources& sources, const ConfLine& line) {
  std::vector<Span> parts;
  if (line.include) parts.push_back(line.include->span);
  for (const Field& field : line.fields) {
    const bool is_quoted = field.whole_span(sources).end != field.span.end;
    if (field.key != "Reason" || !is_quoted) parts.push_back(field.span);
  }
  if (line.leftover) parts.push_back(line.leftover->span);
  return parts;
}

}  // namespace

std::optional<Problem> find_utf16(const Sources& sources, FileId file) {
  const std::string& content = sources[file].content;
  if (!content.starts_with("\xFF\xFE") && !content.starts_with("\xFE\xFF")) return std::nullopt;
  return Problem{.span = {file, 0, 2},
                 .message = "the file is saved as UTF-16",
                 .help = "convert it: iconv -f UTF-16 -t UTF-8"};
}

std::optional<Problem> find_bare_carriage_returns(const Sources& sources, FileId file) {
  const std::string& content = sources[file].content;
  const std::string_view text = trim(content);
  if (text.find('\n') != std::string_view::npos || text.find('\r') == std::string_view::npos)
    return std::nullopt;
  std::string fixed = content;
  std::ranges::replace(fixed, '\r', '\n');
  const auto at = static_cast<std::uint32_t>(content.find('\r'));
  return Problem{Problem::Kind::invisible_character,
                 {file, at, at + 1},
                 "lines end in a carriage return alone, so Slurm sees one line",
                 "end each line with a line feed",
                 Edit{{file, 0, static_cast<std::uint32_t>(content.size())}, fixed}};
}

bool may_hold_lookalikes(std::string_view content) {
  return std::ranges::any_of(lookalike_first_bytes, [content](char byte) {
    return content.find(byte) != std::string_view::npos;
  });
}

std::optional<Problem> find_lookalikes(const Sources& sources, const ConfLine& line) {
  return find_lookalikes(sources, parts_with_names(sources, line));
}

std::optional<Problem> find_lookalikes(const Sources& sources, std::span<const Span> parts) {
  std::optional<Problem> problem;
  Edit repair;
  for (const Span part : parts) {
    const std::string_view content = sources[part.file].content;
    for (std::uint32_t at = part.begin; at < part.end; ++at) {
      const Lookalike* found = lookalike_at(content, at);
      if (found == nullptr) continue;
      const Span span{part.file, at, at + static_cast<std::uint32_t>(found->bytes.size())};
      if (!problem) {
        problem = {Problem::Kind::invisible_character, span,
                   fmt::format("the line contains {}", found->name),
                   found->meant.empty() ? "remove it"
                                        : fmt::format("replace it with {}", quote(found->meant))};
        repair.span = {part.file, at, at};
      }
      repair.replacement.append(content.substr(repair.span.end, at - repair.span.end));
      repair.replacement.append(found->meant);
      repair.span.end = span.end;
    }
  }
  if (problem) problem->repair = std::move(repair);
  return problem;
}

}  // namespace slurmtopo
