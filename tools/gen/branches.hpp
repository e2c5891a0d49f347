#pragma once

#include <string>
#include <vector>

#include "model/topology/draft.hpp"
#include "tools/gen/members.hpp"

namespace slurmtopo::gen {

/// A switch as the inventory and the options ask for it. It has nodes or children, never both.
struct Branch {
  /// Its whole path, where the inventory's own name for it may recur under another parent.
  std::string id;
  std::string label;
  /// The label of its parent, if it has one.
  std::string above;
  NodeSet nodes;
  std::vector<std::size_t> children;
  /// 0 for a leaf.
  std::size_t height = 0;
};

/// What the id of a node's own switch starts with.
inline constexpr std::string_view alone_prefix = "alone:";

/// By height and then by path. No switch at all is an `Error`.
std::vector<Branch> grow_branches(const Members& members, const DraftTopology& deployed,
                                  const Context& context);

}  // namespace slurmtopo::gen
