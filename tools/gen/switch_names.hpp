#pragma once

#include <span>
#include <string>

#include "model/base/name_map.hpp"
#include "tools/gen/branches.hpp"

namespace slurmtopo::gen {

/// Names new switches after the inventory's own ids, so that no other switch can shift a name.
class SwitchNamer {
 public:
  SwitchNamer(std::span<const Branch> branches, const DraftTopology& deployed);

  /// Unique, and one that every release reads as it is written.
  std::string name_of(const Branch& branch);

 private:
  struct Use {
    /// How many would have this name if they were free to choose.
    std::uint32_t branches = 0;
    bool is_taken = false;
  };

  NameMap<Use, std::string> uses_;
};

}  // namespace slurmtopo::gen
