#include "lint/rules/topology/shared/topologies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "model/base/number.hpp"
#include "model/cluster/values.hpp"

namespace slurmtopo::lint {
namespace {

struct PartitionGroups {
  explicit PartitionGroups(const Cluster& cluster) {
    const auto topologies = resolved_topologies(cluster);
    if (topologies.empty() || !cluster.knows_all_nodes) return;
    std::unordered_map<std::string_view, const ResolvedTopology*> named;
    for (const ResolvedTopology& resolved : topologies) {
      named.try_emplace(resolved.written->name.value, &resolved);
    }
    std::map<std::pair<const ResolvedTopology*, std::string_view>, std::size_t> index_of;
    for (const Partition& partition : cluster.partitions) {
      const Field* name = partition.entry.find("Topology");
      const ResolvedTopology* resolved = name != nullptr ? named[name->value] : &topologies.front();
      if (resolved == nullptr || !resolved->is_whole) continue;
      const auto [index, is_new] =
          index_of.try_emplace({resolved, partition.nodes.text.value}, all.size());
      if (is_new) all.push_back({resolved});
      all[index->second].partitions.push_back(&partition);
    }
    for (PartitionGroup& group : all) {
      const auto widest = std::ranges::max_element(group.partitions, {}, [&](const Partition* one) {
        return Values(cluster, *one)["MaxNodes"].number().value_or(unlimited);
      });
      std::iter_swap(group.partitions.begin(), widest);
    }
  }

  std::vector<PartitionGroup> all;
};

}  // namespace

std::string of_topology(const Cluster& cluster, const Topology& topology) {
  if (!cluster.loads_topology_yaml() || resolved_topologies(cluster).size() < 2) return {};
  return fmt::format(" of topology {}", quote(topology.name.value));
}

Span top_of(const Cluster& cluster, FileId file) { return cluster.sources.line_at(file, 0); }

bool knows_topology_names(const Cluster& cluster) {
  if (cluster.loads_topology_yaml()) return !is_topology_file_broken(cluster);
  return cluster.slurm_conf && cluster.slurm_conf->is_complete;
}

std::vector<std::string_view> topology_names(const Cluster& cluster) {
  if (!cluster.loads_topology_yaml()) return {"default"};
  std::vector<std::string_view> names;
  for (const ResolvedTopology& resolved : resolved_topologies(cluster)) {
    names.push_back(resolved.written->name.value);
  }
  return names;
}

std::string help_for_topology_name(const Cluster& cluster, std::string_view unknown) {
  if (!cluster.loads_topology_yaml()) return "without topology.yaml, the only one is 'default'";
  return did_you_mean(unknown, topology_names(cluster), "name one that topology.yaml defines");
}

void report_duplicate_units(const Cluster& cluster, TopologyKind kind, std::string_view help,
                            Report& report) {
  for (const ResolvedTopology& resolved : resolved_topologies(cluster)) {
    if (resolved.kind() != kind || resolved.index_of.size() == resolved.units.size()) continue;
    const std::vector<WrittenUnit>& units = resolved.written->units;
    for (const WrittenUnit& unit : units) {
      const auto& [name, span] = unit.name;
      const WrittenUnit& first = units[resolved.index_of.at(name)];
      if (&first == &unit) continue;
      // No fix: only the admin knows if this is one unit or two.
      report.add({
          .span = span,
          .message = fmt::format("{} {} is defined twice", resolved.noun(), quote(name)),
          .related = {{first.name.span, "first defined here"}},
          .help = std::string(help),
      });
    }
  }
}

std::span<const PartitionGroup> partition_groups(const Cluster& cluster) {
  return cluster.derived<PartitionGroups>().all;
}

std::string name_partitions(std::span<const Partition* const> partitions) {
  const std::string first = "partition " + quote(partitions.front()->name.value);
  return partitions.size() == 1 ? first
                                : fmt::format("{} and {} more", first, partitions.size() - 1);
}

}  // namespace slurmtopo::lint
