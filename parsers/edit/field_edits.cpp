#include "parsers/edit/field_edits.hpp"

#include <algorithm>

#include "parsers/conf/lines.hpp"

namespace slurmtopo {

Edit removal_of(const Field& field, const Sources& sources) {
  Span span = field.whole_span(sources);
  const std::string_view content = sources[span.file].content;
  const auto is_blank = [content](std::size_t at) {
    return content[at] == ' ' || content[at] == '\t';
  };
  while (span.begin > 0 && is_blank(span.begin - 1)) --span.begin;
  const std::string_view before = content.substr(0, span.begin);
  // The line break of a continued line must stay, or the next line would be joined on.
  const bool starts_line =
      before.empty() || (before.ends_with('\n') && !ends_in_continuation(before));
  const std::size_t next = std::min(content.find_first_not_of(" \t\r", span.end), content.size());
  if (starts_line && content.substr(next).starts_with('\n')) {
    span.end = static_cast<std::uint32_t>(next + 1);
  }
  return {span, ""};
}

}  // namespace slurmtopo
