#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "model/base/node_set.hpp"
#include "model/cluster/nodes.hpp"

namespace slurmtopo {

/// Linux CPU numbers, which count threads in an order of the firmware's choice.
using CpuSet = NodeSet;
/// Slurm's core indexes, which count cores socket by socket.
using CoreSet = NodeSet;

/// Slurm counts a node's CPUs in 16 bits.
inline constexpr std::uint32_t most_cpus = 65535;

/// "0-15,32-47".
std::string to_ranges(const NodeSet& indexes);
/// Whether every index is below `limit`.
bool lies_below(const NodeSet& indexes, std::uint64_t limit);

CoreSet all_cores(const CpuLayout& layout);
/// All cores of each socket that `cores` touches. They must be in range.
CoreSet whole_sockets(const CoreSet& cores, const CpuLayout& layout);

/// How the cores next to a device lie on a node.
enum class SocketFit : std::uint8_t {
  /// One whole socket, or the whole node.
  fits,
  out_of_range,
  part_of_socket,
  several_sockets,
};
SocketFit socket_fit(const CoreSet& cores, const CpuLayout& layout);

/// The ways in which Linux numbers the threads of a node.
enum class CpuOrder : std::uint8_t {
  /// One thread of each core, then the next.
  by_thread,
  /// The threads of a core side by side, as in most virtual machines.
  by_core,
  /// The sockets in turn.
  alternating,
};

/// The one order in which each of the sets makes sense as the CPUs next to a device.
std::optional<CpuOrder> infer_cpu_order(std::span<const CpuSet> sets, const CpuLayout& layout);
CoreSet cores_of(const CpuSet& cpus, CpuOrder order, const CpuLayout& layout);

}  // namespace slurmtopo
