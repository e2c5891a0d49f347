#include "model/topology/unit_index.hpp"

#include <algorithm>

namespace slurmtopo {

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

}  // namespace slurmtopo
