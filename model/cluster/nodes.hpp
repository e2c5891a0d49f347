#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "model/base/node_set.hpp"
#include "model/cluster/conf.hpp"
#include "model/schema/key_traits.hpp"
#include "model/topology/topology.hpp"

namespace slurmtopo {

/// What a node's `State`, in the files or on a controller, means for jobs.
enum class NodeState : std::uint8_t {
  /// Idle or busy.
  in_service,
  /// Slurm powers it up for a job.
  cloud,
  external,
  future,
  down,
  drained,
  failing,
  unresponsive,
};

/// Whether a job could get the node: at once, or when it is free or powered up.
constexpr bool is_available(NodeState state) { return state < NodeState::future; }

/// As slurm.conf gives it, where DRAINED is DRAIN. Nothing for a word that Slurm refuses.
std::optional<NodeState> parse_node_state(std::string_view word);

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

/// The layout that Slurm gives the nodes of a `NodeName` line.
CpuLayout cpu_layout_of(const Entry& entry);

/// The field that Slurm takes of a key and its alias. Any of the three may be null.
const Field* choose(const Alias& alias, const Field* of_key, const Field* of_alias,
                    const Entry* line);

/// The nodes whose lines differ only in names, addresses, ports and reasons. A check that walks
/// kinds does its work once for a whole fleet, and its finding comes folded.
struct NodeKind {
  explicit NodeKind(const Entry& line);

  /// The first such line.
  Entry entry;
  NodeSet nodes;
  /// Indexes into `Cluster::node_lines`.
  std::vector<std::uint32_t> lines;
  CpuLayout layout;
  std::uint64_t real_memory = 1;
  /// Less `MemSpecLimit`.
  std::uint64_t job_memory = 1;
  std::uint32_t weight = 1;
  NodeState state = NodeState::in_service;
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

enum class PartitionState : std::uint8_t { up, down, drain, inactive };

/// Slurm reads only the start of the word. A word that it refuses counts as UP.
PartitionState parse_partition_state(std::string_view word);
std::string_view to_string(PartitionState state);

/// `Values` has its other keys.
struct Partition {
  Entry entry;
  Text name;
  /// With ALL, NodeSets and hostlist functions resolved.
  NodeList nodes;
  PartitionState state = PartitionState::up;
};

}  // namespace slurmtopo
