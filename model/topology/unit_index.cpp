#include "model/topology/unit_index.hpp"

#include <algorithm>
#include <unordered_map>

#include "model/topology/layout.hpp"

namespace slurmtopo {
namespace {

struct UnitIndexCache {
  explicit UnitIndexCache(const Cluster& /*cluster*/) {}
  mutable std::unordered_map<const Topology*, UnitIndex> racks;
  mutable std::unordered_map<const Topology*, UnitIndex> fabrics;
};

std::vector<UnitNodes> blocks_or_leaves(const Cluster& cluster, const Topology& topology) {
  std::vector<UnitNodes> racks;
  std::uint32_t unit = 0;
  if (topology.blocks() != nullptr) {
    for (const NodeSet& nodes : block_layout(cluster, topology).members) {
      racks.push_back({unit++, nodes});
    }
  } else if (topology.tree() != nullptr) {
    for (const TreeLayout::Branch& branch : tree_layout(cluster, topology).switches) {
      if (branch.is_rack()) racks.push_back({unit, branch.own});
      ++unit;
    }
  }
  return racks;
}

}  // namespace

UnitIndex::UnitIndex(const std::vector<UnitNodes>& units) {
  for (const auto& [unit, nodes] : units) {
    for (const NodeSet::Run run : nodes.runs()) pieces_.push_back({.run = run, .unit = unit});
  }
  std::ranges::sort(pieces_, {}, &Piece::run);
  NodeId reach = 0;
  for (Piece& piece : pieces_) piece.reach = reach = std::max(reach, piece.run.end);
}

std::vector<UnitNodes> UnitIndex::divide(const NodeSet& nodes) const {
  std::vector<Piece> found;
  for (const NodeSet::Run run : nodes.runs()) {
    auto piece = std::ranges::upper_bound(pieces_, run.begin, {}, &Piece::reach);
    for (; piece != pieces_.end() && piece->run.begin < run.end; ++piece) {
      if (piece->run.end <= run.begin) continue;
      const NodeSet::Run common{std::max(run.begin, piece->run.begin),
                                std::min(run.end, piece->run.end)};
      found.push_back({.run = common, .unit = piece->unit});
    }
  }
  std::ranges::stable_sort(found, {}, &Piece::unit);
  std::vector<UnitNodes> parts;
  for (const Piece& piece : found) {
    if (parts.empty() || parts.back().unit != piece.unit) parts.push_back({.unit = piece.unit});
    parts.back().nodes.add(piece.run);
  }
  return parts;
}

const UnitIndex& rack_index(const Cluster& cluster, const Topology& topology) {
  auto& indexes = cluster.derived<UnitIndexCache>().racks;
  if (!indexes.contains(&topology)) indexes.emplace(&topology, blocks_or_leaves(cluster, topology));
  return indexes.at(&topology);
}

const UnitIndex& fabric_index(const Cluster& cluster, const Topology& topology) {
  auto& indexes = cluster.derived<UnitIndexCache>().fabrics;
  if (!indexes.contains(&topology)) {
    const TreeLayout& layout = tree_layout(cluster, topology);
    std::vector<UnitNodes> roots;
    roots.reserve(layout.roots.size());
    for (const std::uint32_t root : layout.roots) {
      roots.push_back({root, layout.switches[root].nodes});
    }
    indexes.emplace(&topology, roots);
  }
  return indexes.at(&topology);
}

}  // namespace slurmtopo
