#pragma once

#include "model/live/live.hpp"
#include "tools/diff/diff.hpp"

namespace slurmtopo::apply {

/// What a reconfigure with `wanted`, a change to `deployed` or the same, would alter in the
/// controller's settings, nodes, partitions and topologies.
plan::Diff find_drift(const Cluster& deployed, const Cluster& wanted, const LiveState& live);

}  // namespace slurmtopo::apply
