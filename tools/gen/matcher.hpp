#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/base/node_set.hpp"

namespace slurmtopo::gen {

/// A rack, a block or a switch, as far as it tells which one it is.
struct Identity {
  std::string_view id;
  /// Its nodes, or the indexes of its child switches.
  NodeSet members;
};

/// Finds the deployed unit that each group of the inventory already has.
class Matcher {
 public:
  /// The ids must outlive it. An empty identity matches nothing.
  explicit Matcher(std::vector<Identity> deployed);

  /// For each group, the unit with its id, else the one that shares most members with it. A unit
  /// that records another id needs half of its members to be shared, so that one machine which
  /// restarts in a new rack does not hand its old block to that rack. No unit is given out twice.
  std::vector<std::optional<std::size_t>> match(std::span<const Identity> groups);

 private:
  std::vector<Identity> deployed_;
  std::vector<bool> is_taken_;
  std::unordered_map<std::string_view, std::size_t> unit_with_id_;
  /// By member: the first unit that has it.
  std::vector<std::optional<std::uint32_t>> unit_with_member_;
};

}  // namespace slurmtopo::gen
