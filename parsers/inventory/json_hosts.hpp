#pragma once

#include "model/inventory/inventory.hpp"
#include "parsers/inventory/byte_window.hpp"
#include "parsers/inventory/options.hpp"

namespace slurmtopo::inventory {

/// Reads a document of any of `json_sources()`, from offset `start`.
void read_json_hosts(ByteWindow& window, std::size_t start, const ReadOptions& options,
                     Inventory& inventory);

}  // namespace slurmtopo::inventory
