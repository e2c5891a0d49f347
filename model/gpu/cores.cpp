#include "model/gpu/cores.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace slurmtopo {
namespace {

std::uint32_t core_of_cpu(std::uint32_t cpu, CpuOrder order, const CpuLayout& layout) {
  if (order == CpuOrder::by_core) return cpu / layout.threads_per_core;
  const std::uint32_t first_thread = cpu % layout.cores();
  if (order == CpuOrder::by_thread) return first_thread;
  return first_thread % layout.sockets * layout.cores_per_socket + first_thread / layout.sockets;
}

/// A device is next to adjoining cores, with all their threads.
bool is_neighbourhood(const CpuSet& cpus, CpuOrder order, const CpuLayout& layout) {
  const CoreSet cores = cores_of(cpus, order, layout);
  if (order == CpuOrder::alternating) {
    // nvidia-smi cuts such a list short, so it need not be complete.
    return layout.sockets > 1 && cpus.size() > 2 &&
           whole_sockets(cores, layout).size() == layout.cores_per_socket;
  }
  return cores.runs().size() == 1 && cores.size() * layout.threads_per_core == cpus.size();
}

}  // namespace

std::string to_ranges(const NodeSet& indexes) {
  std::string text;
  for (const auto [begin, end] : indexes.runs()) {
    text += fmt::format("{}{}", text.empty() ? "" : ",", begin);
    if (end - begin > 1) text += fmt::format("-{}", end - 1);
  }
  return text;
}

bool lies_below(const NodeSet& indexes, std::uint64_t limit) {
  return indexes.empty() || indexes.runs().back().end <= limit;
}

CoreSet all_cores(const CpuLayout& layout) { return CoreSet(CoreSet::Run{0, layout.cores()}); }

CoreSet whole_sockets(const CoreSet& cores, const CpuLayout& layout) {
  const std::uint32_t size = layout.cores_per_socket;
  CoreSet sockets;
  for (const auto [begin, end] : cores.runs()) {
    sockets.add(CoreSet::Run{begin / size * size, (end + size - 1) / size * size});
  }
  return sockets;
}

SocketFit socket_fit(const CoreSet& cores, const CpuLayout& layout) {
  if (!lies_below(cores, layout.cores())) return SocketFit::out_of_range;
  if (whole_sockets(cores, layout) != cores) return SocketFit::part_of_socket;
  const bool fits = cores.size() <= layout.cores_per_socket || cores.size() == layout.cores();
  return fits ? SocketFit::fits : SocketFit::several_sockets;
}

std::optional<CpuOrder> infer_cpu_order(std::span<const CpuSet> sets, const CpuLayout& layout) {
  const std::uint64_t threads = std::uint64_t{layout.cores()} * layout.threads_per_core;
  const auto is_in_range = [threads](const CpuSet& cpus) { return lies_below(cpus, threads); };
  if (threads > most_cpus || !std::ranges::all_of(sets, is_in_range)) return std::nullopt;
  // A set fits two orders only where both give the same cores.
  for (const auto order : {CpuOrder::by_thread, CpuOrder::by_core, CpuOrder::alternating}) {
    const auto fits = [&](const CpuSet& cpus) { return is_neighbourhood(cpus, order, layout); };
    if (std::ranges::all_of(sets, fits)) return order;
  }
  return std::nullopt;
}

CoreSet cores_of(const CpuSet& cpus, CpuOrder order, const CpuLayout& layout) {
  NodeSetUnion cores;
  for (const std::uint32_t cpu : cpus) cores.add(core_of_cpu(cpu, order, layout));
  return cores.result();
}

}  // namespace slurmtopo
