#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "tools/gen/branches.hpp"

namespace slurmtopo::gen {

/// Names new switches after the inventory's own ids, so that no other switch can shift a name.
class SwitchNamer {
 public:
  SwitchNamer(std::span<const Branch> branches, const DraftTopology& deployed);

  /// Unique, and one that every release reads as it is written.
  std::string name_of(const Branch& branch);

 private:
  std::unordered_map<std::string, std::size_t> uses_;
  std::unordered_set<std::string> taken_;
};

}  // namespace slurmtopo::gen
