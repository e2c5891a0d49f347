// Follows common/proc_args.c, and `slurm_get_next_tres` in common/slurm_protocol_defs.c.

#include "parsers/jobs/option_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/base/error.hpp"
#include "model/base/limits.hpp"
#include "model/base/number.hpp"
#include "model/base/text.hpp"
#include "model/gpu/node_gres.hpp"

namespace slurmtopo::sbatch {
namespace {

using jobs::Count;

/// Above what any node has, and low enough to multiply.
constexpr Count largest_amount = Count{1} << 43U;
constexpr Count largest_int = 0x7FFF'FFFE;

std::optional<Count> number_up_to(std::string_view text, Count most) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto number = parse_decimal(text);
  return number && std::cmp_less_equal(*number, most) ? std::optional<Count>(*number)
                                                      : std::nullopt;
}

std::optional<Count> nodes_in(std::string_view text) {
  const char unit = text.empty() ? '0' : to_lower(text.back());
  if (unit != 'k' && unit != 'm') return number_up_to(text, largest_int);
  const Count factor = unit == 'k' ? 1024 : 1024 * 1024;
  const auto count = number_up_to(text.substr(0, text.size() - 1), largest_int / factor);
  return count ? std::optional(*count * factor) : count;
}

struct Steps {
  Count first = 0;
  Count last = 0;
  Count step = 1;
};

/// FIRST[-LAST[:STEP]]
std::optional<Steps> steps_in(std::string_view text, Count most) {
  const std::size_t colon = text.find(':');
  const std::string_view range = text.substr(0, colon);
  const std::size_t dash = range.find('-');
  const auto first = number_up_to(range.substr(0, dash), most);
  const auto last = number_up_to(range.substr(dash + 1), most);
  const auto step =
      colon == std::string_view::npos ? 1 : parse_count(text.substr(colon + 1), largest_int);
  if (!first || !last || !step || *last < *first) return std::nullopt;
  return Steps{*first, *last - ((*last - *first) % *step), *step};
}

std::vector<std::string_view> items_of(std::string_view list) {
  std::vector<std::string_view> items = split(list);
  if (items.size() > limits::job_items) {
    throw Error(
        fmt::format("a list in the job's options has more than {} items", limits::job_items),
        "use ranges");
  }
  return items;
}

std::optional<jobs::CountedName> counted_name_in(std::string_view text) {
  for (const std::string_view kind : {"gres/", "gres:"}) {
    if (text.starts_with(kind)) text.remove_prefix(kind.size());
  }
  jobs::CountedName item;
  if (const std::size_t mark = text.find_last_of(":="); mark != std::string_view::npos) {
    const auto count = parse_gres_count(text.substr(mark + 1));
    if (!count && (text[mark] == '=' || mark + 1 == text.size())) return std::nullopt;
    if (count) text = text.substr(0, mark);
    item.count = static_cast<Count>(std::min<std::uint64_t>(count.value_or(1), largest_amount));
  }
  const std::size_t colon = text.find(':');
  item.name = text.substr(0, colon);
  if (colon != std::string_view::npos) item.type = text.substr(colon + 1);
  const bool is_sound = !item.name.empty() && item.type.find(':') == std::string::npos;
  return is_sound ? std::optional(item) : std::nullopt;
}

}  // namespace

std::optional<Count> parse_count(std::string_view text, Count most) {
  const auto count = number_up_to(text, std::min(most, largest_int));
  return count > 0 ? count : std::nullopt;
}

std::optional<Count> parse_megabytes(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("+0123456789"), text.size());
  const auto size = number_up_to(text.substr(0, digits), jobs::no_limit);
  std::string unit = to_lower(text.substr(digits));
  if (unit.size() == 2 && unit.back() == 'b') unit.pop_back();
  const std::size_t power = unit.empty() ? 1 : std::string_view("kmgt").find(unit);
  if (!size || unit.size() > 1 || power == std::string_view::npos) return std::nullopt;
  const Count megabytes = power == 0 ? jobs::divide_up(*size, 1024)
                                     : jobs::times(*size, Count{1} << (10 * (power - 1)));
  return std::min(megabytes, largest_amount);
}

std::optional<Count> parse_minutes(std::string_view text) {
  const auto seconds = parse_slurm_time(text);
  if (!seconds) return std::nullopt;
  return *seconds == 0 || *seconds > largest_int
             ? jobs::no_limit
             : jobs::divide_up(static_cast<Count>(*seconds), 60);
}

std::optional<jobs::NodeCount> parse_node_count(std::string_view text) {
  if (text.find_first_of(",:") == std::string_view::npos) {
    const std::size_t dash = text.find('-');
    const auto least = nodes_in(text.substr(0, dash));
    const auto most = dash + 1 == text.size() ? 0 : nodes_in(text.substr(dash + 1));
    if (!least || !most || (*most != 0 && *most < *least)) return std::nullopt;
    return jobs::NodeCount{*least, *most};
  }
  constexpr Count largest_listed = 16383;
  std::vector<bool> is_listed(largest_listed + 1);
  for (const std::string_view item : items_of(text)) {
    const auto steps = steps_in(item, largest_listed);
    if (!steps) return std::nullopt;
    for (Count size = steps->first; size <= steps->last; size += steps->step)
      is_listed[size] = true;
  }
  std::vector<Count> sizes;
  for (Count size = 1; size <= largest_listed; ++size) {
    if (is_listed[size]) sizes.push_back(size);
  }
  if (sizes.empty()) return std::nullopt;
  if (sizes.size() == 1) return jobs::NodeCount{sizes.front(), sizes.front()};
  return jobs::NodeCount{sizes.front(), sizes.back(), sizes};
}

std::optional<jobs::Array> parse_array(std::string_view text) {
  jobs::Array array{.text = std::string(text), .size = 0};
  std::string_view list = text.substr(0, text.find('%'));
  if (list.starts_with('[') && list.ends_with(']')) list = list.substr(1, list.size() - 2);
  for (const std::string_view item : split(list)) {
    const auto steps = steps_in(item, largest_int);
    if (!steps) return std::nullopt;
    array.last_index = std::max(array.last_index, steps->last);
    array.size += ((steps->last - steps->first) / steps->step) + 1;
  }
  array.size = std::min(array.size, array.last_index + 1);
  return array.size > 0 ? std::optional(array) : std::nullopt;
}

std::optional<jobs::CountedNames> parse_counted_names(std::string_view text,
                                                      std::string_view prefix) {
  jobs::CountedNames items;
  for (const std::string_view item : items_of(text)) {
    const auto counted = counted_name_in(std::string(prefix).append(item));
    if (!counted) return std::nullopt;
    items.push_back(*counted);
  }
  return items;
}

std::string megabytes_text(Count size) {
  return size > 0 && size % 1024 == 0 ? fmt::format("{}G", size / 1024) : fmt::to_string(size);
}

std::string node_count_text(const jobs::NodeCount& nodes) {
  if (nodes.sizes.empty()) {
    return nodes.least == nodes.most ? fmt::to_string(nodes.least)
                                     : fmt::format("{}-{}", nodes.least, nodes.most);
  }
  // Sizes at even steps are one item, so that a long list stays short.
  std::vector<std::string> items;
  for (auto first = nodes.sizes.begin(); first != nodes.sizes.end();) {
    auto last = first;
    while (last + 1 != nodes.sizes.end() && last[1] - last[0] == first[1] - first[0]) ++last;
    if (last - first < 3) last = first;
    items.push_back(last == first ? fmt::to_string(*first)
                                  : fmt::format("{}-{}:{}", *first, *last, first[1] - first[0]));
    first = last + 1;
  }
  return fmt::to_string(fmt::join(items, ","));
}

std::string counted_names_text(const jobs::CountedNames& items, bool has_names) {
  std::string text;
  for (const auto& [name, type, count] : items) {
    text += fmt::format("{}{}{}{}", text.empty() ? "" : ",", has_names ? name + ":" : "",
                        type.empty() ? "" : type + ":", count);
  }
  return text;
}

}  // namespace slurmtopo::sbatch
