#pragma once

#include <cstdint>
#include <vector>

#include "model/base/node_set.hpp"

namespace slurmtopo {

/// Some of the nodes of one block or switch.
struct UnitNodes {
  /// Its place in the topology's file.
  std::uint32_t unit = 0;
  NodeSet nodes;
};

/// Finds the blocks or switches of some nodes without a look at the other ones.
class UnitIndex {
 public:
  UnitIndex() = default;
  explicit UnitIndex(const std::vector<UnitNodes>& units);

  /// The units that hold any of `nodes`, in their order, each with its part of them.
  [[nodiscard]] std::vector<UnitNodes> divide(const NodeSet& nodes) const;

 private:
  struct Piece {
    NodeSet::Run run;
    std::uint32_t unit = 0;
    /// The highest end of this run and the earlier ones: units may overlap.
    NodeId reach = 0;
  };
  std::vector<Piece> pieces_;
};

}  // namespace slurmtopo
