#pragma once

#include <string_view>

#include "model/inventory/inventory.hpp"
#include "parsers/inventory/table_layout.hpp"

namespace slurmtopo::inventory {

/// Reads hosts, or names for instances where the table places no nodes.
void read_table(std::string_view text, std::string_view file, const TableLayout& layout,
                Inventory& inventory);

}  // namespace slurmtopo::inventory
