#include "model/topology/block_sizes.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <set>

#include <map>
#include "model/releases/topology.hpp"

namespace slurmtopo {
namespace {

/// `BlockLevels=0,2-3` gives the powers of two.
std::vector<std::uint32_t> levels_of_powers(std::string_view list) {
  constexpr std::uint64_t highest_power = 15;
  std::set<std::uint32_t> levels{1};
  for (const std::string_view range : split(list, ",[]")) {
    const auto first = parse_decimal(range.substr(0, range.find('-')));
    const auto last = parse_decimal(range.substr(range.find('-') + 1));
    if (!first || !last) continue;
    for (auto power = *first; power <= std::min(*last, highest_power); ++power) {
      levels.insert(1U << power);
    }
  }
  return {levels.begin(), levels.end()};
}

}  // namespace

void resolve_block_sizes(const Cluster& cluster, ResolvedTopology& blocks) {
  const Topology& written = *blocks.written;
  if (written.sizes.empty()) {
    for (const WrittenUnit& block : written.units) {
      if (blocks.base_size == 0) blocks.base_size = listed_nodes(cluster, block.nodes).size();
    }
    blocks.levels = levels_of_powers(written.levels.span.known() ? written.levels.value : "0-4");
    return;
  }
  constexpr std::int64_t largest = std::numeric_limits<std::int32_t>::max();
  const auto first = std::ranges::find_if(written.sizes, [](auto size) { return size.value > 0; });
  const std::int64_t base = first == written.sizes.end() ? 0 : std::min(first->value, largest);
  blocks.base_size = static_cast<std::uint32_t>(base);
  blocks.levels = {1};
  for (const auto& [size, span] : written.sizes) {
    if (base == 0 || size <= 0 || size > largest || size % base != 0) continue;
    const auto level = static_cast<std::uint32_t>(size / base);
    if (std::has_single_bit(level)) blocks.levels.push_back(level);
  }
  std::ranges::sort(blocks.levels);
  blocks.levels.erase(std::ranges::unique(blocks.levels).begin(), blocks.levels.end());
}

std::vector<Aggregate> aggregates_of(const ResolvedTopology& blocks) {
  const auto total = static_cast<std::uint32_t>(blocks.units.size());
  std::vector<Aggregate> aggregates;
  for (std::uint32_t first = 0; first < total; ++first) {
    for (std::size_t step = 1; step < blocks.levels.size(); ++step) {
      // Slurm lists no aggregate that would only repeat one of the level below.
      const std::uint32_t level = blocks.levels[step];
      if (first % level != 0 || total - first <= blocks.levels[step - 1]) break;
      const auto index = static_cast<std::uint32_t>(total + aggregates.size());
      aggregates.push_back({first, std::min(level, total - first), level, index});
    }
  }
  std::ranges::stable_sort(aggregates, {}, &Aggregate::level);
  return aggregates;
}

NodeSet nodes_of(const Aggregate& aggregate, const ResolvedTopology& blocks) {
  return union_of(std::span(blocks.units).subspan(aggregate.first, aggregate.count),
                  &ResolvedUnit::nodes);
}

const Located<std::int64_t>* find_invalid_size(const Topology& blocks) {
  const auto invalid = std::ranges::find_if(blocks.sizes, [&](const auto& size) {
    const std::int64_t base = blocks.sizes.front().value;
    return size.value <= 0 || size.value % base != 0 || size.value / base > most_blocks_in_level ||
           !std::has_single_bit(static_cast<std::uint64_t>(size.value / base));
  });
  return invalid != blocks.sizes.end() ? &*invalid : nullptr;
}

std::uint32_t usual_size_in(std::span<const UnitRow> racks) {
  std::map<std::uint32_t, std::size_t, std::greater<>> count_of{{0, 0}};
  for (const UnitRow row : racks) count_of[row.nodes] += row.nodes == 0 ? 0 : row.count;
  return std::ranges::max_element(count_of, {}, [](auto size) { return size.second; })->first;
}

bool lacks_base_size(const Cluster& cluster, const ResolvedTopology& topology) {
  return topology.written->is_block() && topology.is_readable && !topology.units.empty() &&
         !topology.written->sizes_span.known() && topology.base_size == 0 &&
         cluster.release.has(behaviour::zero_block_size_is_fatal);
}

std::vector<bool> blocks_of_refused_size(const Cluster& cluster, const ResolvedTopology& topology) {
  std::vector<bool> refused(topology.units.size());
  const Topology& written = *topology.written;
  if (!written.is_block() || !topology.is_readable || find_invalid_size(written) != nullptr ||
      !cluster.release.has(behaviour::short_block_is_fatal)) {
    return refused;
  }
  const bool allows_spares = cluster.release.has(behaviour::spare_nodes_in_blocks);
  // Without sizes, Slurm compares no block until one has given it the base size.
  bool knows_base = !written.sizes.empty();
  for (std::size_t index = 0; index < refused.size(); ++index) {
    const std::uint32_t size = topology.units[index].nodes.size();
    knows_base = knows_base || size > 0;
    const bool fits = size == topology.base_size || (size > topology.base_size && allows_spares);
    refused[index] = !written.units[index].nodes.is_given() || (knows_base && !fits);
  }
  return refused;
}

bool loads_blocks_as_written(const Cluster& cluster, const ResolvedTopology& topology) {
  return topology.written->is_block() && topology.is_whole &&
         find_invalid_size(*topology.written) == nullptr &&
         std::ranges::count(blocks_of_refused_size(cluster, topology), true) == 0;
}

}  // namespace slurmtopo
