#include "model/cluster/memory_index.hpp"

#include <algorithm>
#include <tuple>

namespace slurmtopo {

void MemoryRange::add(const MemoryRange& other) {
  if (std::tie(other.least, other.smallest) < std::tie(least, smallest))
    std::tie(least, smallest) = std::tie(other.least, other.smallest);
  if (std::tie(most, other.largest) < std::tie(other.most, largest))
    std::tie(most, largest) = std::tie(other.most, other.largest);
}

MemoryIndex::MemoryIndex(const Cluster& cluster) {
  for (const NodeLine& line : cluster.node_lines) {
    const std::uint64_t memory = cluster.node_kinds[line.kind].job_memory;
    const auto [first, end] = line.nodes;
    if (first == end || (!ranges_.empty() && ranges_.back().least == memory)) continue;
    starts_.push_back(first);
    ranges_.push_back({memory, memory, first, first});
  }
  ranges_.insert(ranges_.begin(), starts_.size(), {});
  for (std::size_t child = ranges_.size(); child-- > 2;) ranges_[child / 2].add(ranges_[child]);
}

MemoryRange MemoryIndex::of(NodeSet::Run nodes) const {
  const auto leaf_after = [this](NodeId node) {
    return starts_.size() +
           static_cast<std::size_t>(std::ranges::upper_bound(starts_, node) - starts_.begin());
  };
  MemoryRange range;
  for (std::size_t begin = leaf_after(nodes.begin) - 1, end = leaf_after(nodes.end - 1);
       begin < end; begin /= 2, end /= 2) {
    if (begin % 2 == 1) range.add(ranges_[begin++]);
    if (end % 2 == 1) range.add(ranges_[--end]);
  }
  // The first stretch may start before the nodes do.
  range.smallest = std::max(range.smallest, nodes.begin);
  range.largest = std::max(range.largest, nodes.begin);
  return range;
}

}  // namespace slurmtopo
