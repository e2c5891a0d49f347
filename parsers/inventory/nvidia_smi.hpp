#pragma once

#include <string_view>

#include "model/base/notice.hpp"
#include "model/inventory/inventory.hpp"

namespace slurmtopo::inventory {

/// Whether the start of a text is the output of nvidia-smi, alone or from many hosts.
bool is_nvidia_smi(std::string_view text);

/// Reads the fabric ids in `--query-gpu`, `-q` or `-q -x` output that pdsh or clush collected.
void read_nvidia_smi(std::string_view text, std::string_view file, Inventory& inventory,
                     Notices& notices);

}  // namespace slurmtopo::inventory
