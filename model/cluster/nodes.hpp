#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/base/node_set.hpp"
#include "model/cluster/conf.hpp"
#include "model/topology/topology.hpp"

namespace slurmtopo {

/// A node's processors, after Slurm has filled in and corrected what its line says.
struct CpuLayout {
  std::uint32_t boards = 1;
  /// Over all boards.
  std::uint32_t sockets = 1;
  std::uint32_t cores_per_socket = 1;
  std::uint32_t threads_per_core = 1;
  std::uint32_t cpus = 1;

  [[nodiscard]] std::uint32_t cores() const { return sockets * cores_per_socket; }
  auto operator<=>(const CpuLayout&) const = default;
};

/// The nodes whose lines differ only in names, addresses, ports and reasons. A check that walks
/// kinds does its work once for a whole fleet, and its finding comes folded.
struct NodeKind {
  /// The first such line.
  Entry entry;
  NodeSet nodes;
  /// Indexes into `Cluster::node_lines`.
  std::vector<std::uint32_t> lines;
  CpuLayout layout;
  std::uint64_t real_memory = 1;
  std::uint32_t weight = 1;
  std::vector<std::string_view> features;

  /// `Feature` or `Features`, whichever Slurm takes, or null.
  [[nodiscard]] const Field* features_field() const;
};

struct NodeLine {
  Entry entry;
  /// The nodes that this line is the first to define.
  NodeSet::Run nodes;
  /// An index into `Cluster::node_kinds`.
  std::uint32_t kind = 0;
};

/// A name that `line` defines after an earlier definition.
struct RepeatedNode {
  NodeId node = 0;
  std::uint32_t line = 0;
};

/// A `NodeSet` line.
struct NamedNodeSet {
  const Record* record = nullptr;
  Text name;
  /// Those of `Nodes=` and of `Feature=`.
  NodeList nodes;
};

struct Partition {
  Entry entry;
  Text name;
  /// With ALL, NodeSets and hostlist functions resolved.
  NodeList nodes;
};

}  // namespace slurmtopo
