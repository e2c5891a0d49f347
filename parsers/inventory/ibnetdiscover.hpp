#pragma once

#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "model/base/notice.hpp"
#include "model/inventory/fabric.hpp"

namespace slurmtopo::inventory {

/// Whether the start of a text is the output of ibnetdiscover.
bool is_ibnetdiscover(std::string_view text);

/// Reads one dump, or one for each subnet, as one fabric.
class FabricReader {
 public:
  explicit FabricReader(Inventory& inventory) : inventory_(&inventory) {}

  void read(std::string_view text, std::string_view file);
  /// Adds the hosts of all the dumps to the inventory.
  void finish(Notices& notices);

 private:
  Fabric::SwitchIndex switch_of(std::string_view guid, std::string_view description);
  void add_adapter(std::string_view guid, std::string_view description, Fabric::SwitchIndex leaf,
                   const RecordPlace& place);

  Inventory* inventory_;
  Fabric fabric_;
  std::unordered_map<std::string_view, Fabric::SwitchIndex> index_of_;
  std::unordered_set<std::string_view> nameless_adapters_;
  std::unordered_set<std::string_view> default_named_adapters_;
};

}  // namespace slurmtopo::inventory
