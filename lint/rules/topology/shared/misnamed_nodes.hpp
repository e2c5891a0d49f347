#pragma once

#include <cstdint>
#include <unordered_map>

#include "lint/rules/topology/shared/topologies.hpp"

namespace slurmtopo::lint {

/// Why a name in a topology file matches no node.
enum class Misnaming : std::uint8_t { all, node_set, padding, letter_case, domain, unexplained };

/// What the names of a topology that match no node were meant to be.
class MisnamedNodes {
 public:
  struct Guess {
    Misnaming cause = Misnaming::unexplained;
    NodeSet meant;
  };

  MisnamedNodes(const Cluster& cluster, const ResolvedTopology& resolved);

  [[nodiscard]] const Guess& guess(NodeId name) const;
  /// The defined nodes that any of the names stands for.
  [[nodiscard]] const NodeSet& meant() const { return meant_; }

 private:
  std::unordered_map<NodeId, Guess> guesses_;
  Guess no_guess_;
  NodeSet meant_;
};

}  // namespace slurmtopo::lint
