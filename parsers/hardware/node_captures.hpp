#pragma once

#include <string_view>
#include <vector>

#include "model/cluster/cluster.hpp"
#include "model/gpu/hardware.hpp"

namespace slurmtopo {

/// The captures of `cluster.site.hardware`, which must be set, by node; through `Cluster::derived`.
struct NodeCaptures {
  /// Throws if a capture names no hosts, and the GPU nodes are too unlike to tell whose it is.
  explicit NodeCaptures(const Cluster& cluster);

  /// One for each defined node, and null where it has none. Of several, the last counts.
  std::vector<const Capture<GpuMatrix>*> gpu_matrices;
  std::vector<const Capture<CpuTable>*> cpu_tables;
  std::vector<const Capture<SlurmdReport>*> slurmd_reports;
  /// The files that stand for no defined node.
  std::vector<std::string_view> unmatched;
  /// The hosts of the GPU matrices that are no defined node.
  std::vector<std::string_view> undefined_hosts;
};

}  // namespace slurmtopo
