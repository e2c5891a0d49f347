#include "lint/rules/topology/shared/block_sizes.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "model/releases/topology.hpp"
#include "model/topology/layout.hpp"

namespace slurmtopo::lint {

const Located<std::int64_t>* find_invalid_size(const BlockTopology& blocks) {
  const auto invalid = std::ranges::find_if(blocks.sizes, [&](const auto& size) {
    const std::int64_t base = blocks.sizes.front().value;
    return size.value <= 0 || size.value % base != 0 || size.value / base > most_blocks_in_level ||
           !std::has_single_bit(static_cast<std::uint64_t>(size.value / base));
  });
  return invalid != blocks.sizes.end() ? &*invalid : nullptr;
}

std::uint32_t usual_block_size(const Cluster& cluster, const Topology& topology) {
  std::map<std::uint32_t, std::size_t, std::greater<>> blocks_of_size;
  for (const NodeSet& nodes : block_layout(cluster, topology).members) {
    if (!nodes.empty()) ++blocks_of_size[nodes.size()];
  }
  const auto usual =
      std::ranges::max_element(blocks_of_size, {}, [](const auto& size) { return size.second; });
  return usual != blocks_of_size.end() ? usual->first : 0;
}

bool lacks_base_size(const Cluster& cluster, const CheckedTopology& checked) {
  const BlockTopology* blocks = checked.topology->blocks();
  return blocks != nullptr && checked.is_readable && !blocks->blocks.empty() &&
         !blocks->sizes_span.known() && block_layout(cluster, *checked.topology).base_size == 0 &&
         cluster.release.has(behaviour::zero_block_size_is_fatal);
}

std::vector<bool> blocks_of_refused_size(const Cluster& cluster, const CheckedTopology& checked) {
  std::vector<bool> refused(checked.units.size());
  const BlockTopology* blocks = checked.topology->blocks();
  if (blocks == nullptr || !checked.is_readable || find_invalid_size(*blocks) != nullptr ||
      !cluster.release.has(behaviour::short_block_is_fatal)) {
    return refused;
  }
  const BlockLayout& layout = block_layout(cluster, *checked.topology);
  const bool allows_spares = cluster.release.has(behaviour::spare_nodes_in_blocks);
  // Without sizes, Slurm compares no block until one has given it the base size.
  bool knows_base = !blocks->sizes.empty();
  for (std::size_t index = 0; index < refused.size(); ++index) {
    const std::uint32_t size = layout.members[index].size();
    knows_base = knows_base || size > 0;
    const bool fits = size == layout.base_size || (size > layout.base_size && allows_spares);
    refused[index] = !blocks->blocks[index].nodes.is_given() || (knows_base && !fits);
  }
  return refused;
}

}  // namespace slurmtopo::lint
