#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parsers/inventory/options.hpp"

namespace slurmtopo::inventory {

/// What the columns of a table mean.
struct TableLayout {
  char separator = ',';
  /// Empty where the table has none.
  std::vector<std::string> header;
  /// Of the header, else of the first row. What stands above it is a title.
  std::uint32_t line = 1;
  std::size_t width = 0;

  std::optional<std::size_t> name;
  std::optional<std::size_t> id;
  std::optional<std::size_t> domain;
  std::optional<std::size_t> machine_type;
  /// From the root down.
  std::vector<std::size_t> switches;
  /// Columns such as switch1 and switch2, whose names do not say which is nearer the root.
  std::vector<std::size_t> unranked_switches;

  /// Whether it says where nodes are, and not only what instances are called.
  [[nodiscard]] bool places_nodes() const {
    return domain || !switches.empty() || !unranked_switches.empty();
  }
};

/// Nothing if the text is no table of nodes, or lacks a column that the options name.
std::optional<TableLayout> find_table_layout(std::string_view text, const ReadOptions& options);

/// The same for two columns that give names, with or without a header.
std::optional<TableLayout> find_name_map_layout(std::string_view text);

}  // namespace slurmtopo::inventory
