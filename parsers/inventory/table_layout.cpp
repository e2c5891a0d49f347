#include "parsers/inventory/table_layout.hpp"

#include <algorithm>
#include <array>

#include "model/base/text.hpp"
#include "parsers/inventory/csv.hpp"

namespace slurmtopo::inventory {
namespace {

using Cells = std::vector<std::string>;

/// "Node name", "node_name" and "NODENAME" are one heading.
std::string plain_heading(std::string_view heading) {
  std::string plain = to_lower(heading);
  std::erase_if(plain, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '#'; });
  return plain;
}

/// The column that the user named, else the first of the usual headings that is there.
std::optional<std::size_t> find_column(const Cells& headings, std::string_view usual,
                                       std::string_view given = {}) {
  const std::string wanted = given.empty() ? std::string(usual) : plain_heading(given);
  for (const std::string_view heading : split(wanted, " ")) {
    const auto found = std::ranges::find(headings, heading);
    if (found != headings.end()) return static_cast<std::size_t>(found - headings.begin());
  }
  return std::nullopt;
}

void find_usual_switches(const Cells& headings, TableLayout& layout) {
  constexpr std::array<std::string_view, 4> levels{"fabric", "core coreswitch superspine",
                                                   "spine spineswitch",
                                                   "leaf leafswitch switch switchname tor"};
  for (const std::string_view level : levels) {
    if (const auto column = find_column(headings, level)) layout.switches.push_back(*column);
  }
  for (std::size_t column = 0; column < headings.size(); ++column) {
    const std::string_view heading = headings[column];
    const std::string_view stem = heading.substr(0, heading.find_last_not_of("0123456789") + 1);
    if (stem != heading && (stem == "switch" || stem == "tier" || stem == "level")) {
      layout.unranked_switches.push_back(column);
    }
  }
}

std::optional<TableLayout> layout_of_header(const Cells& cells, const ReadOptions& options) {
  Cells headings;
  for (const std::string& cell : cells) headings.push_back(plain_heading(cell));
  TableLayout layout{
      .header = cells,
      .name =
          find_column(headings, "node nodename nodes hostname host hosts name", options.name_field),
      .id = find_column(headings, "instanceid instance id ocid"),
      .domain = find_column(headings,
                            "domain domainid nvlinkdomain nvlinkdomainid clique rack rackid block",
                            options.domain_field),
      .machine_type = find_column(headings, "type machinetype instancetype")};
  if (options.switch_fields.empty()) find_usual_switches(headings, layout);
  for (const std::string& field : options.switch_fields) {
    const auto column = find_column(headings, {}, field);
    if (!column) return std::nullopt;
    layout.switches.push_back(*column);
  }
  if ((!options.domain_field.empty() && !layout.domain) ||
      (!options.name_field.empty() && !layout.name)) {
    return std::nullopt;
  }
  return layout;
}

bool is_instance_id(std::string_view cell) {
  return cell.starts_with("i-") || cell.starts_with("ocid1.");
}

/// A heading, a title or an error message seldom starts with one word that has a number in it.
bool starts_with_node(const Cells& cells) {
  const std::string& first = cells.front();
  return std::ranges::any_of(first, is_digit) && !is_digit(first.front()) &&
         first.find_first_of(" \t:=<#\"{") == std::string::npos;
}

TableLayout name_map_of(const Cells& cells) {
  const std::size_t id = is_instance_id(cells.back()) ? 1 : 0;
  return {.name = 1 - id, .id = id};
}

/// The layout that `judge` gives for one of the first rows, with the first separator that has one.
template <class Judge>
std::optional<TableLayout> first_layout(std::string_view text, std::size_t most_rows, Judge judge) {
  constexpr std::size_t searched_bytes = 65536;
  std::optional<TableLayout> layout;
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    std::size_t rows = 0;
    for_each_csv_row(text.substr(0, searched_bytes), separator, [&](const CsvRow& row) {
      layout = judge(row.cells);
      if (!layout) return row.cells.front().starts_with('#') || ++rows < most_rows;
      layout->separator = separator;
      layout->line = row.line;
      layout->width = row.cells.size();
      return false;
    });
    if (layout) break;
  }
  return layout;
}

constexpr std::size_t most_title_rows = 50;

}  // namespace

std::optional<TableLayout> find_table_layout(std::string_view text, const ReadOptions& options) {
  auto layout = first_layout(text, most_title_rows, [&options](const Cells& cells) {
    auto found = layout_of_header(cells, options);
    const bool is_useful =
        found && (found->places_nodes() ? found->name || found->id : found->name && found->id);
    return is_useful ? found : std::nullopt;
  });
  if (layout || !options.domain_field.empty() || !options.switch_fields.empty()) return layout;
  layout = first_layout(text, 1, [](const Cells& cells) -> std::optional<TableLayout> {
    if (cells.size() == 2 && std::ranges::any_of(cells, is_instance_id)) return name_map_of(cells);
    if (cells.size() < 2 || cells.size() > 3 || !starts_with_node(cells)) return std::nullopt;
    return TableLayout{.name = 0, .domain = 1, .switches = {2}};
  });
  // With neither a header nor a separator, any line of two words would be a node and its rack.
  return layout && layout->separator == ' ' && layout->places_nodes() ? std::nullopt : layout;
}

std::optional<TableLayout> find_name_map_layout(std::string_view text) {
  auto layout = first_layout(text, most_title_rows, [](const Cells& cells) {
    const auto found = layout_of_header(cells, {});
    return found && found->name && found->id
               ? std::optional(TableLayout{.header = cells, .name = found->name, .id = found->id})
               : std::nullopt;
  });
  if (layout) return layout;
  return first_layout(text, most_title_rows, [](const Cells& cells) {
    return cells.size() == 2 ? std::optional(name_map_of(cells)) : std::nullopt;
  });
}

}  // namespace slurmtopo::inventory
