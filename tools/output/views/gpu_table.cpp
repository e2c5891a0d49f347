#include "tools/output/views/gpu_table.hpp"

#include <algorithm>
#include <map>

#include "model/base/node_groups.hpp"
#include "model/gpu/node_gres.hpp"
#include "parsers/gres/gpu_prices.hpp"

namespace slurmtopo::plan {
namespace {

std::vector<std::string_view> sorted_features(const NodeKind& kind) {
  std::vector<std::string_view> features = kind.features;
  std::ranges::sort(features, natural_less);
  features.erase(std::ranges::unique(features).begin(), features.end());
  return features;
}

/// Each group has the same partitions, GRES, weight and features.
std::vector<NodeSet> alike_gpu_nodes(const Cluster& cluster,
                                     std::span<const Partition* const> partitions) {
  NodeGroups groups(cluster.node_count());
  using Traits = std::tuple<std::string_view, std::uint32_t, std::vector<std::string_view>>;
  std::map<Traits, std::uint64_t> traits;
  for (const NodeKind& kind : cluster.node_kinds) {
    const Traits own{kind.entry.value("Gres"), kind.weight, sorted_features(kind)};
    const std::uint64_t trait = traits.try_emplace(own, traits.size()).first->second;
    for (const NodeId node : kind.nodes) groups.give(node, trait);
  }
  std::map<NodeSet, std::uint64_t> sets;
  for (const Partition* partition : partitions) {
    const auto [set, is_new] = sets.try_emplace(partition->nodes.defined, sets.size());
    if (!is_new) continue;
    for (const NodeId node : set->first) groups.give(node, set->second);
  }
  return groups.result();
}

void add_offers(const Cluster& cluster, std::span<const Partition* const> partitions,
                std::vector<GpuRow>& rows) {
  // All nodes of a row are in the same partitions, so its first node speaks for it.
  std::multimap<NodeId, GpuRow*> by_first_node;
  for (GpuRow& row : rows) by_first_node.emplace(row.nodes.front(), &row);
  for (const Partition* partition : partitions) {
    const GpuPrices prices(cluster, *partition);
    for (const auto [begin, end] : partition->nodes.defined.runs()) {
      for (auto at = by_first_node.lower_bound(begin); at != by_first_node.end() && at->first < end;
           ++at) {
        at->second->offers.push_back({partition->name.value, prices.of(at->second->model)});
      }
    }
  }
}

}  // namespace

std::vector<GpuRow> gpu_table(const Cluster& cluster, std::span<const Partition* const> only) {
  std::vector<const Partition*> partitions(only.begin(), only.end());
  if (only.empty()) {
    for (const Partition& partition : cluster.partitions) partitions.push_back(&partition);
  }
  std::vector<GpuRow> rows;
  for (const NodeSet& nodes : alike_gpu_nodes(cluster, partitions)) {
    const NodeKind& kind = cluster.kind_of(nodes.front());
    std::map<std::string_view, std::uint64_t> counts;
    for (const Gres& item : cluster.derived<NodeGres>().of(kind)) {
      if (item.is_gpu() && item.count > 0) counts[item.type] += item.count;
    }
    for (const auto& [model, count] : counts) {
      rows.push_back({model, count, nodes, {}, sorted_features(kind), kind.weight});
    }
  }
  add_offers(cluster, partitions, rows);
  if (!only.empty()) std::erase_if(rows, [](const GpuRow& row) { return row.offers.empty(); });
  std::ranges::stable_sort(rows, natural_less, &GpuRow::model);
  return rows;
}

}  // namespace slurmtopo::plan
