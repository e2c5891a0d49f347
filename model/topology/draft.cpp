#include "model/topology/draft.hpp"

namespace slurmtopo {

void remove_units(DraftTopology& topology, const std::function<bool(const DraftUnit&)>& goes) {
  std::vector<DraftUnit> staying;
  staying.reserve(topology.units.size());
  std::vector<std::string> orphans;
  const auto adopt_orphans = [&orphans](Comments& comments) {
    comments.above.insert(comments.above.begin(), orphans.begin(), orphans.end());
    orphans.clear();
  };
  for (DraftUnit& unit : topology.units) {
    if (goes(unit)) {
      orphans.insert(orphans.end(), unit.comments.above.begin(), unit.comments.above.end());
    } else {
      adopt_orphans(staying.emplace_back(std::move(unit)).comments);
    }
  }
  adopt_orphans(topology.inner_comments);
  topology.units = std::move(staying);
}

}  // namespace slurmtopo
