#include "model/gpu/hardware.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace slurmtopo {
namespace {

GpuAffinity unknown_affinity(std::string obstacle, std::string_view help) {
  return {.obstacle = std::move(obstacle), .help = std::string(help)};
}

/// The NUMA nodes fill in a list of CPUs that is empty or cut short.
CoreSet cores_next_to(const GpuMatrix::Gpu& gpu, const CpuTable& table) {
  NodeSetUnion cores;
  for (const auto& [number, cpu] : table.cpus) {
    if (gpu.cpus.contains(number) || (cpu.numa_node && gpu.numa_nodes.contains(*cpu.numa_node))) {
      cores.add(cpu.core);
    }
  }
  return cores.result();
}

GpuAffinity affinity_by_table(const GpuMatrix& matrix, const CpuTable& table,
                              const CpuLayout& layout) {
  if (table.cores != layout.cores()) {
    return unknown_affinity(fmt::format("lscpu shows {}, but slurm.conf gives the node {}",
                                        counted(table.cores, "core"), layout.cores()),
                            "give the node the layout that 'slurmd -C' prints on it");
  }
  constexpr std::string_view help = "save both outputs on the same node, outside any container";
  GpuAffinity affinity;
  for (const GpuMatrix::Gpu& gpu : matrix.gpus) {
    const std::size_t index = affinity.cores.size();
    const auto is_listed = [&table](std::uint32_t cpu) { return table.cpus.contains(cpu); };
    if (!std::ranges::all_of(gpu.cpus, is_listed)) {
      return unknown_affinity(fmt::format("GPU{} is next to CPUs that lscpu does not show", index),
                              help);
    }
    CoreSet cores = cores_next_to(gpu, table);
    if (cores.empty() && layout.sockets > 1) {
      return unknown_affinity(fmt::format("neither output shows the CPUs next to GPU{}", index),
                              help);
    }
    affinity.cores.push_back(cores.empty() ? all_cores(layout) : std::move(cores));
  }
  return affinity;
}

GpuAffinity affinity_by_layout(const GpuMatrix& matrix, const CpuLayout& layout) {
  constexpr std::string_view help = "save 'lscpu -p' on the node, and pass it with --lscpu";
  std::vector<CpuSet> sets;
  for (const GpuMatrix::Gpu& gpu : matrix.gpus) {
    if (!gpu.cpus.empty()) {
      sets.push_back(gpu.cpus);
    } else if (layout.sockets == 1) {
      sets.emplace_back(CpuSet::Run{0, layout.cores() * layout.threads_per_core});
    } else {
      return unknown_affinity(fmt::format("GPU{} shows no CPU affinity", sets.size()), help);
    }
  }
  const auto order = infer_cpu_order(sets, layout);
  if (!order || order == CpuOrder::alternating) {
    return unknown_affinity(
        fmt::format("the CPU numbering cannot be known from affinities such as {} on a node with "
                    "Sockets={} CoresPerSocket={} ThreadsPerCore={}",
                    quote(to_ranges(sets.back())), layout.sockets, layout.cores_per_socket,
                    layout.threads_per_core),
        help);
  }
  GpuAffinity affinity;
  for (const CpuSet& cpus : sets) affinity.cores.push_back(cores_of(cpus, *order, layout));
  return affinity;
}

}  // namespace

GpuAffinity gpu_affinity(const GpuMatrix& matrix, const CpuTable* table, const CpuLayout& layout) {
  if (layout.cores_per_socket == 1 && layout.sockets > 1) {
    return unknown_affinity("slurm.conf does not say how the node's CPUs form sockets and cores",
                            "give the node the layout that 'slurmd -C' prints on it");
  }
  return table != nullptr ? affinity_by_table(matrix, *table, layout)
                          : affinity_by_layout(matrix, layout);
}

}  // namespace slurmtopo
