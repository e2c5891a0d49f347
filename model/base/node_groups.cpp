#include "model/base/node_groups.hpp"

namespace slurmtopo {

std::vector<NodeSet> NodeGroups::result() const {
  std::vector<NodeSet> groups;
  std::vector<std::size_t> place(steps_.size() + 1);
  for (NodeId node = 0; node < group_of_.size(); ++node) {
    std::size_t& from_one = place[group_of_[node]];
    if (from_one == 0) {
      groups.emplace_back();
      from_one = groups.size();
    }
    groups[from_one - 1].add(node);
  }
  return groups;
}

}  // namespace slurmtopo
