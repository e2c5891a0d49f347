#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "model/cluster/cluster.hpp"
#include "model/cluster/settings.hpp"
#include "model/gpu/gres_conf.hpp"

namespace slurmtopo::lint {

/// GPUs that are next to the same cores.
struct GpuGroup {
  CoreSet cores;
  std::uint64_t gpus = 1;
};

/// What the controller learns from `Cores=`, or from `AutoDetect` as far as a capture shows it.
std::vector<GpuGroup> configured_gpu_groups(const GresSetup& setup);
/// What a capture shows.
std::vector<GpuGroup> captured_gpu_groups(const GresSetup& setup);

/// The cores that `CoreSpecCount` or `CpuSpecList` keep from all jobs.
CoreSet system_cores(const Cluster& cluster, const GresSetup& setup);
/// The cores that `RestrictedCoresPerGPU` sets aside, or nothing if there are too few.
std::optional<CoreSet> cores_set_aside(std::span<const GpuGroup> groups, const CoreSet& taken,
                                       std::uint64_t per_gpu);
/// The highest value up to `limit` for which there are enough.
std::uint64_t most_cores_per_gpu(std::span<const GpuGroup> groups, const CoreSet& taken,
                                 std::uint64_t limit);

/// Where `CPUs` counts cores, that is 1.
std::uint32_t cpus_per_core(const CpuLayout& layout);
/// The CPUs that jobs can have.
std::uint64_t job_cpus(const Cluster& cluster, const GresSetup& setup);

/// The GPU nodes of each partition, through `Cluster::derived`.
struct GpuPartitions {
  struct Share {
    const GresSetup* setup = nullptr;
    NodeSet nodes;
    std::uint64_t least_memory = ~std::uint64_t{};
  };
  struct Item {
    const Partition* partition = nullptr;
    std::span<const Share> shares;
    /// Slurm has no such notion: its name or its limits say that it is for jobs without GPUs, and
    /// a partition for other jobs holds its GPU nodes too.
    bool is_for_cpus = false;
  };

  explicit GpuPartitions(const Cluster& cluster);

  /// Those that have GPU nodes.
  std::vector<Item> all;

 private:
  std::map<NodeSet, std::vector<Share>> shares_;
};

}  // namespace slurmtopo::lint
