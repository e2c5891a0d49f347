#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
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

/// x, y and z.
using TorusPoint = std::array<std::uint64_t, 3>;

inline std::uint64_t volume_of(const TorusPoint& dims) { return dims[0] * dims[1] * dims[2]; }

/// A box of a torus that is filled with nodes.
struct TorusRegion {
  TorusPoint anchor{};
  TorusPoint dims{};
  std::string_view nodes;
};

/// A box that a job can take on a torus. What is not given is 0.
struct TorusPlacement {
  TorusPoint dims{};
  TorusPoint anchor_seed{};
  TorusPoint anchor_spacing{};
};

struct TorusGeometry {
  TorusPoint dims{};
  std::vector<TorusRegion> regions;
  std::vector<TorusPlacement> placements;
  /// Where the file puts each defined node.
  std::map<TorusPoint, NodeId> cells;
};

/// A block, switch, ring or torus, as the file gives it.
struct WrittenUnit {
  Text name;
  NodeList nodes;
  /// The whole line or YAML item: from its `-`, if it has one, to the end of its last value.
  Span span;
  /// The hostlist of child switches; its span is unknown where the key is absent.
  Text children_text;
  std::vector<std::string_view> children;
  std::optional<std::uint32_t> link_speed;
  TorusGeometry torus;
};

enum class TopologyKind : std::uint8_t { flat, tree, block, ring, torus3d };

/// "block", as in topology/block.
std::string_view to_string(TopologyKind kind);
/// "block", "switch", "ring" or "torus".
std::string_view unit_noun(TopologyKind kind);
/// Its plural, which is also the key of their list in topology.yaml.
std::string_view units_noun(TopologyKind kind);

/// A topology as it is written. `ResolvedTopology` is what Slurm makes of it.
struct Topology {
  /// "default" for topology.conf.
  Text name;
  /// Whether `cluster_default` is true, and where it says so.
  Located<bool> is_default;
  TopologyKind kind = TopologyKind::flat;
  Span span;
  std::vector<WrittenUnit> units;
  /// The block sizes as Slurm reads them, valid or not.
  std::vector<Located<std::int64_t>> sizes;
  /// The whole list of sizes; unknown where there is none.
  Span sizes_span;
  /// `BlockLevels`, which came before the sizes; its span is unknown where there is none.
  Text levels;

  [[nodiscard]] bool is_block() const { return kind == TopologyKind::block; }
  [[nodiscard]] bool is_tree() const { return kind == TopologyKind::tree; }
};

enum class TopologyFormat : std::uint8_t { conf, yaml };

/// "topology.conf" or "topology.yaml".
std::string_view file_name(TopologyFormat format);
bool is_topology_name(std::string_view name);

/// What a file says, whether or not Slurm reads it. topology.conf gives a topology for each kind
/// of line that it holds, and none if it is empty.
struct TopologyFile {
  enum class Reading : std::uint8_t {
    whole,
    /// Slurm ignores a part, such as a misspelt key: what is absent may have been meant.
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
