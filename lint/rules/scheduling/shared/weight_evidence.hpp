#pragma once

#include <fmt/format.h>

#include <string>

#include "model/cluster/cluster.hpp"
#include "model/cluster/weights.hpp"
#include "model/jobs/job.hpp"
#include "parsers/hostlist/fold.hpp"

namespace slurmtopo::lint {

/// A node's `Weight`, or its `NodeName` where it has none.
inline Span weight_span(const Cluster& cluster, NodeId node) {
  const Entry& entry = cluster.line_of(node).entry;
  const Field* weight = entry.find("Weight");
  return weight != nullptr ? weight->span : entry.record->head().span;
}

/// Of at least one node.
inline std::uint32_t lowest_weight(const Cluster& cluster, const NodeSet& nodes) {
  return weight_of(cluster, lightest_of(cluster, nodes).front());
}

/// "-N 2 gets n[5-6]", after "with n[1-4] busy, " where any are.
inline std::string what_job_gets(const Cluster& cluster, const NodeSet& taken,
                                 const NodeSet& busy) {
  return fmt::format("{}-N {} gets {}",
                     busy.empty() ? "" : fmt::format("with {} busy, ", fold_briefly(busy, cluster)),
                     taken.size(), fold_briefly(taken, cluster));
}

}  // namespace slurmtopo::lint
