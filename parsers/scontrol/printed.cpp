#include "parsers/scontrol/printed.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/text.hpp"

namespace slurmtopo {
namespace {

constexpr std::size_t not_printed = std::string_view::npos;

/// The length of the key that `text` starts with, or 0. Keys are such as "CPUs/Task".
std::size_t printed_key_length(std::string_view text) {
  const auto is_letter = [](char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; };
  const auto* const end = std::ranges::find_if_not(text, [&](char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '/' || c == ':';
  });
  return end != text.end() && *end == '=' ? end - text.begin() : 0;
}

/// "4" or "2K".
std::optional<std::uint64_t> printed_amount(std::string_view text) {
  const std::size_t power =
      text.empty() ? not_printed : std::string_view("kmgtp").find(to_lower(text.back()));
  if (power == not_printed) return parse_decimal(text);
  const auto number = parse_decimal(text.substr(0, text.size() - 1));
  return number ? std::optional(*number << (10 * (power + 1))) : std::nullopt;
}

LiveCount printed_item(std::string_view item) {
  if (item.starts_with("gres:") || item.starts_with("gres/")) item.remove_prefix(5);
  LiveCount counted;
  if (const std::size_t open = item.rfind('('); open != not_printed && item.ends_with(')')) {
    const std::string_view note = item.substr(open + 1, item.size() - open - 2);
    if (note.starts_with("CNT:")) counted.count = printed_amount(note.substr(4)).value_or(1);
    if (note.starts_with("IDX:")) counted.count = count_indexes(note.substr(4));
    item = item.substr(0, open);
  }
  std::vector<std::string_view> parts = split(item, ":=");
  if (const auto count = parts.size() > 1 ? printed_amount(parts.back()) : std::nullopt) {
    counted.count = *count;
    parts.pop_back();
  }
  if (!parts.empty()) counted.name = parts[0];
  if (parts.size() > 1) counted.type = if_set(parts[1]);
  return counted;
}

}  // namespace

Error unexpected_output(std::string_view command, std::string_view part) {
  return Error(fmt::format("cannot understand what '{}' printed: {}", command, quote(part)),
               "check that the command on PATH is Slurm's own");
}

std::vector<std::string_view> printed_records(std::string_view command, std::string_view output,
                                              std::initializer_list<std::string_view> heads) {
  std::vector<std::string_view> records;
  std::size_t start = not_printed;
  for (const std::string_view line : split(output, "\n")) {
    const auto at = static_cast<std::size_t>(line.data() - output.data());
    if (std::ranges::any_of(heads, [line](auto head) { return line.starts_with(head); })) {
      if (start != not_printed) records.push_back(output.substr(start, at - start));
      start = at;
    } else if (start == not_printed && !line.starts_with("No ")) {
      throw unexpected_output(command, line);
    }
  }
  if (start != not_printed) records.push_back(output.substr(start));
  return records;
}

std::vector<std::string_view> printed_lines(std::string_view record) {
  std::vector<std::string_view> lines;
  for (std::size_t start = 0; start < record.size();) {
    const std::size_t end = std::min(record.find("\n   ", start), record.size());
    lines.push_back(trim(record.substr(start, end - start)));
    start = end + 1;
  }
  return lines;
}

void for_each_printed_field(
    std::string_view text,
    const std::function<void(std::string_view key, std::string_view value)>& visit) {
  std::string_view key;
  std::size_t value = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at > 0 && at < text.size() && !is_space(text[at - 1])) continue;
    const std::size_t length = printed_key_length(text.substr(at));
    if (length == 0 && at < text.size()) continue;
    if (!key.empty()) visit(key, if_set(trim(text.substr(value, at - value))));
    key = text.substr(at, length);
    at += length;
    value = at + 1;
    if (value == text.size()) {
      visit(key, {});
      return;
    }
  }
}

std::string_view if_set(std::string_view value) {
  return value == "(null)" || value == "N/A" ? std::string_view{} : value;
}

std::optional<std::uint32_t> printed_count(std::string_view value) {
  const auto number = parse_decimal(value);
  return number ? std::optional(static_cast<std::uint32_t>(*number)) : std::nullopt;
}

std::optional<std::time_t> printed_time(std::string_view value) {
  // Slurm's state files hold no later time.
  const auto seconds = printed_count(value);
  return seconds ? std::optional<std::time_t>(*seconds) : std::nullopt;
}

std::vector<LiveCount> printed_counts(std::string_view list) {
  std::vector<LiveCount> items;
  std::size_t start = 0;
  bool is_in_note = false;
  for (std::size_t at = 0; at <= list.size(); ++at) {
    if (at < list.size()) {
      is_in_note = list[at] == '(' || (is_in_note && list[at] != ')');
      if (is_in_note || (list[at] != ',' && list[at] != ';' && list[at] != '|')) continue;
    }
    LiveCount item = printed_item(trim(list.substr(start, at - start)));
    if (!item.name.empty() && item.count > 0) items.push_back(std::move(item));
    start = at + 1;
  }
  return items;
}

std::uint32_t count_indexes(std::string_view list) {
  std::uint32_t count = 0;
  for (const std::string_view range : split(list)) {
    const std::size_t dash = range.find('-');
    const auto first = printed_count(range.substr(0, dash));
    const auto last = dash == not_printed ? first : printed_count(range.substr(dash + 1));
    if (first && last && *first <= *last) count += *last - *first + 1;
  }
  return count;
}

}  // namespace slurmtopo
