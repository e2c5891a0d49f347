#pragma once

#include <vector>

#include "model/cluster.hpp"
#include "model/job.hpp"

namespace slurmtopo::lint {

/// A node's `Weight`, or its `NodeName` where it has none.
inline Span weight_span(const Cluster& cluster, NodeId node) {
  const Entry& entry = cluster.line_of(node).entry;
  const Field* weight = entry.find("Weight");
  return weight != nullptr ? weight->span : entry.record->head().span;
}

inline NodeSet nodes_of(const std::vector<Share>& split) {
  NodeSetUnion nodes;
  for (const Share& share : split) nodes.add(share.nodes);
  return nodes.result();
}

}  // namespace slurmtopo::lint
