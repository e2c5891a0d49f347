#include "parsers/inventory/host_lines.hpp"

#include "model/base/text.hpp"
#include "parsers/inventory/text_lines.hpp"

namespace slurmtopo::inventory {
namespace {

/// The word before the first colon, if the line starts with one. A number is the rank of a task, as
/// `srun -l` prints it, or the hour of a time stamp.
std::string_view host_label(std::string_view line) {
  const std::size_t end = line.find_first_of(": \t");
  if (end == std::string_view::npos || line[end] != ':') return {};
  return parse_decimal(line.substr(0, end)) ? "" : line.substr(0, end);
}

/// The host of a line such as "n1 | CHANGED | rc=0 >>" or "n1 | UNREACHABLE! => {".
std::optional<std::string_view> ansible_header(std::string_view line) {
  line = trim(line);
  const std::size_t end = line.find(' ');
  const bool is_header =
      (line.ends_with(" >>") || line.ends_with(" => {")) && line.substr(end).starts_with(" | ");
  return is_header ? std::optional(line.substr(0, end)) : std::nullopt;
}

/// Whether the line is the row of dashes with which `clush -b` and dshbak frame a header.
bool is_header_rule(std::string_view line) {
  constexpr std::size_t shortest = 15;
  line = trim(line);
  return line.size() >= shortest && line.find_first_not_of('-') == std::string_view::npos;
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

void for_each_host_line(std::string_view text, const std::function<void(const HostLine&)>& visit) {
  std::string_view framed_hosts;
  TextLines lines(text);
  while (const auto line = lines.next()) {
    if (const auto hosts = is_header_rule(*line) ? take_header(lines) : std::nullopt) {
      framed_hosts = *hosts;
      continue;
    }
    if (const auto host = ansible_header(*line)) {
      framed_hosts = *host;
      visit({framed_hosts, {}, lines.number()});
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
