#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/cluster/cluster.hpp"

namespace slurmtopo::plan {

/// Nodes that are alike in all that `show gpus` tells.
struct GpuRow {
  struct Offer {
    std::string_view partition;
    /// For one GPU.
    std::optional<double> billing;
  };

  /// Empty for GPUs without a type.
  std::string_view model;
  std::uint64_t gpus_per_node = 0;
  NodeSet nodes;
  std::vector<Offer> offers;
  std::vector<std::string_view> features;
  std::uint32_t weight = 1;
};

/// By model. A node with two models is in two rows. With `only`, the nodes of these partitions.
std::vector<GpuRow> gpu_table(const Cluster& cluster, std::span<const Partition* const> only);

}  // namespace slurmtopo::plan
