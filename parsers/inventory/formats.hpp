#pragma once

#include <string_view>

#include "model/base/notice.hpp"
#include "model/inventory/inventory.hpp"
#include "parsers/inventory/byte_window.hpp"
#include "parsers/inventory/options.hpp"
#include "parsers/inventory/table_layout.hpp"

namespace slurmtopo::inventory {

/// Reads a document of any of `json_sources()`, from offset `start`.
void read_json_hosts(ByteWindow& window, std::size_t start, const ReadOptions& options,
                     Inventory& inventory);

/// Whether the start of a text is the output of nvidia-smi, alone or from many hosts.
bool is_nvidia_smi(std::string_view text);

/// Reads the fabric ids in `--query-gpu`, `-q` or `-q -x` output that pdsh or clush collected.
void read_nvidia_smi(std::string_view text, std::string_view file, Inventory& inventory,
                     Notices& notices);

/// Reads hosts, or names for instances where the table places no nodes.
void read_table(std::string_view text, std::string_view file, const TableLayout& layout,
                Inventory& inventory);

}  // namespace slurmtopo::inventory
