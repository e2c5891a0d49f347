#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "model/inventory/inventory.hpp"

namespace slurmtopo {

/// The cables of an InfiniBand fabric. Its views are kept by an `Inventory`.
struct Fabric {
  using SwitchIndex = std::uint32_t;

  struct Switch {
    std::string_view guid;
    /// Empty where nobody has named it.
    std::string_view name;
  };
  struct Machine {
    /// With repeats.
    std::vector<SwitchIndex> switches;
    RecordPlace place;
  };

  std::vector<Switch> switches;
  std::vector<std::pair<SwitchIndex, SwitchIndex>> links;
  std::map<std::string_view, Machine> machines;
};

/// Reduces the fabric to a tree, and adds a host with its path for each machine. The leaves that
/// serve the same machines, one on each rail, become one; so do the spines above the same leaves.
void add_fabric_hosts(const Fabric& fabric, Inventory& inventory);

}  // namespace slurmtopo
