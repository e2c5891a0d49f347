#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "model/base/node_set.hpp"
#include "model/base/source.hpp"

namespace slurmtopo {

/// A hostlist in a config, sorted into the nodes that slurm.conf defines and the other names.
struct NodeList {
  /// Its span is unknown where the key is absent.
  Text text;
  NodeSet defined;
  NodeSet undefined;
  /// False if Slurm refuses the expression; a problem reports it.
  bool is_valid = true;

  [[nodiscard]] bool is_given() const { return text.span.known(); }
  [[nodiscard]] NodeSet written() const { return defined | undefined; }
};

struct Block {
  Text name;
  NodeList nodes;
  /// The whole line or YAML item: from its `-`, if it has one, to the end of its last value.
  Span span;
};

struct BlockTopology {
  std::vector<Block> blocks;
  /// As Slurm reads them, valid or not.
  std::vector<Located<std::int64_t>> sizes;
  /// The whole list of sizes; unknown where there is none.
  Span sizes_span;
  /// `BlockLevels`, which came before the sizes; its span is unknown where there is none.
  Text levels;
};

struct Switch {
  Text name;
  NodeList nodes;
  /// The hostlist of child switches; its span is unknown where the key is absent.
  Text children_text;
  std::vector<std::string_view> children;
  std::optional<std::uint32_t> link_speed;
  Span span;
};

struct TreeTopology {
  std::vector<Switch> switches;
};

/// A ring or a torus: slurmtopo checks its members, and does not model placement on it.
struct NodeGroup {
  Text name;
  NodeList nodes;
  Span span;
};

struct RingTopology {
  std::vector<NodeGroup> rings;
};

/// x, y and z.
using TorusPoint = std::array<std::uint64_t, 3>;

struct TorusGrid {
  TorusPoint dims{};
  /// Where the file puts each defined node.
  std::map<TorusPoint, NodeId> cells;
};

struct TorusTopology {
  std::vector<NodeGroup> toruses;
  /// One for each torus.
  std::vector<TorusGrid> grids;
};

struct FlatTopology {};

/// In the order of `Topology::shape`.
enum class TopologyKind : std::uint8_t { flat, tree, block, ring, torus3d };

/// "block", as in topology/block.
std::string_view to_string(TopologyKind kind);

struct Topology {
  /// "default" for topology.conf.
  Text name;
  /// Whether `cluster_default` is true, and where it says so.
  Located<bool> is_default;
  std::variant<FlatTopology, TreeTopology, BlockTopology, RingTopology, TorusTopology> shape;
  Span span;

  [[nodiscard]] TopologyKind kind() const { return static_cast<TopologyKind>(shape.index()); }
  [[nodiscard]] const BlockTopology* blocks() const { return std::get_if<BlockTopology>(&shape); }
  [[nodiscard]] const TreeTopology* tree() const { return std::get_if<TreeTopology>(&shape); }
};

enum class TopologyFormat : std::uint8_t { conf, yaml };

/// "topology.conf" or "topology.yaml".
std::string_view file_name(TopologyFormat format);

/// What a file says, whether or not Slurm reads it. topology.conf gives a topology for each kind
/// of line that it holds, and none if it is empty.
struct TopologyFile {
  enum class Reading : std::uint8_t {
    whole,
    /// Slurm passes over a part, such as a misspelt key: what is absent may have been meant.
    with_gaps,
    /// Slurm refuses the file, or a part is out of reach: what is absent proves nothing.
    broken,
  };

  TopologyFormat format = TopologyFormat::conf;
  FileId file = no_file;
  std::vector<Topology> topologies;
  Reading reading = Reading::whole;
};

}  // namespace slurmtopo
