#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/base/node_set.hpp"
#include "model/topology/topology.hpp"

namespace slurmtopo {

/// Each comment has its '#'. An empty one stands for a blank line.
struct Comments {
  std::vector<std::string> above;
  std::string beside;
};

/// A block or a switch of a file that is to be written.
struct DraftUnit {
  std::string name;
  NodeSet nodes;
  std::vector<std::string> children;
  /// The hostlists as the admin spelt them; empty once their meaning has changed.
  std::string nodes_text;
  std::string children_text;
  std::optional<std::uint32_t> link_speed;

  /// The domain or the switch of the inventory that it stands for, if that is known.
  std::string source_id;
  bool is_hand_kept = false;
  /// An empty block that is there only to align the others.
  bool is_spacer = false;
  Comments comments;

  void set_nodes(NodeSet new_nodes) {
    if (new_nodes != nodes) nodes_text.clear();
    nodes = std::move(new_nodes);
  }
};

struct DraftTopology {
  std::string name;
  bool is_default = false;
  TopologyKind kind = TopologyKind::block;
  Comments comments;
  /// Those inside its YAML item that come after all of its units.
  Comments inner_comments;
  std::vector<DraftUnit> units;

  std::vector<std::int64_t> sizes;
  Comments sizes_comments;
  /// Whether the sizes stand before the blocks, where a file has shown a preference.
  std::optional<bool> sizes_come_first;
  /// `BlockLevels`, which one release has in place of sizes.
  std::string levels;

  /// Its item in a topology.yaml, to be written back as it is; empty once it has changed.
  std::string yaml;
};

/// Asks about each unit in order. The comments above one that goes pass to what follows it.
void remove_units(DraftTopology& topology, const std::function<bool(const DraftUnit&)>& goes);

/// A topology file in neither format, with its comments: what gen reads, changes and writes.
struct TopologyDraft {
  std::vector<std::string> header;
  std::vector<DraftTopology> topologies;
  std::vector<std::string> footer;
};

}  // namespace slurmtopo
