#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/gpu/cores.hpp"

namespace slurmtopo {

/// What `nvidia-smi topo -m` printed.
struct GpuMatrix {
  struct Gpu {
    /// The NVLinks to each GPU, and -1 for itself, as `Links=` takes them.
    std::vector<int> links;
    /// Empty where none are shown. A long list may be cut short.
    CpuSet cpus;
    /// Empty where none are shown.
    NodeSet numa_nodes;
  };

  std::vector<Gpu> gpus;
};

/// What `lscpu -p` printed.
struct CpuTable {
  struct Cpu {
    /// Slurm's index.
    std::uint32_t core = 0;
    std::optional<std::uint32_t> numa_node;
  };

  /// By Linux CPU number.
  std::map<std::uint32_t, Cpu> cpus;
  std::uint32_t cores = 0;
};

/// What `slurmd -C` printed.
struct SlurmdReport {
  CpuLayout layout;
  std::uint64_t real_memory = 0;
  /// The GPUs that it detected, as `Gres=` takes them; empty if it names none.
  std::string gres;
};

template <class Facts>
struct Capture {
  /// The file, for messages.
  std::string origin;
  /// The hosts that it stands for. With none, it stands for the cluster's GPU nodes.
  std::vector<std::string> hosts;
  Facts facts;
};

/// Saved output of commands on the nodes.
struct Hardware {
  std::vector<Capture<GpuMatrix>> gpu_matrices;
  std::vector<Capture<CpuTable>> cpu_tables;
  std::vector<Capture<SlurmdReport>> slurmd_reports;
};

/// The cores next to each GPU of a matrix.
struct GpuAffinity {
  /// Empty where they cannot be known.
  std::vector<CoreSet> cores;
  /// Then, why not, and the way out.
  std::string obstacle;
  std::string help;
};

/// `table` may be null: then the layout must leave no doubt about how the CPUs are numbered.
GpuAffinity gpu_affinity(const GpuMatrix& matrix, const CpuTable* table, const CpuLayout& layout);

}  // namespace slurmtopo
