#include "parsers/inventory/host_lines.hpp"

#include "model/base/text.hpp"
#include "parsers/inventory/text_lines.hpp"

namespace slurmtopo::inventory {
namespace {

/// The word before the first colon, if the line starts with one.
std::string_view host_label(std::string_view line) {
  const std::size_t end = line.find_first_of(": \t");
  return end != std::string_view::npos && line[end] == ':' ? line.substr(0, end) : "";
}

/// The hosts of a header whose first rule was just read. It consumes the rest of the header.
std::optional<std::string_view> take_header(TextLines& lines) {
  TextLines ahead = lines;
  const std::string_view title = trim(ahead.next().value_or(""));
  if (title.empty() || !is_header_rule(ahead.next().value_or(""))) return std::nullopt;
  lines = ahead;
  return title.substr(0, title.find(' '));
}

}  // namespace

bool is_header_rule(std::string_view line) {
  constexpr std::size_t shortest = 15;
  line = trim(line);
  return line.size() >= shortest && line.find_first_not_of('-') == std::string_view::npos;
}

void for_each_host_line(std::string_view text, const std::function<void(const HostLine&)>& visit) {
  std::string_view framed_hosts;
  TextLines lines(text);
  while (const auto line = lines.next()) {
    if (const auto hosts = is_header_rule(*line) ? take_header(lines) : std::nullopt) {
      framed_hosts = *hosts;
      continue;
    }
    const std::string_view label = host_label(trim(*line));
    if (label == "clush" || label.starts_with("pdsh@")) continue;
    if (label.empty() || !framed_hosts.empty()) {
      visit({framed_hosts, *line, lines.number()});
      continue;
    }
    std::string_view body = line->substr(line->find(':') + 1);
    if (body.starts_with(' ')) body.remove_prefix(1);
    visit({label, body, lines.number()});
  }
}

}  // namespace slurmtopo::inventory
