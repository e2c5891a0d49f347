#include "lint/rules/topology/shared/topologies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "model/base/number.hpp"
#include "model/releases/syntax.hpp"
#include "model/releases/topology.hpp"
#include "model/topology/layout.hpp"
#include "parsers/hostlist/node_list.hpp"

namespace slurmtopo::lint {
namespace {

bool has_known_members(const Cluster& cluster, const NodeList& list) {
  if (!list.is_valid) return false;
  if (!is_hostlist_function(list.text.value) ||
      !cluster.release.has(behaviour::hostlist_functions)) {
    return true;
  }
  if (!cluster.knows_all_nodes) return false;
  return std::ranges::none_of(list.undefined, [&](NodeId node) {
    const std::string_view name = cluster.names[node];
    return consults_topology(name, cluster.release) &&
           (node_of_call(name, cluster) ||
            cluster.release.has(behaviour::topology_cannot_consult_itself));
  });
}

bool switches_fit_together(const Cluster& cluster, const Topology& topology) {
  const TreeLayout& layout = tree_layout(cluster, topology);
  const std::vector<Switch>& switches = topology.tree()->switches;
  for (std::size_t index = 0; index < switches.size(); ++index) {
    const Switch& written = switches[index];
    if (written.children.size() != layout.switches[index].children.size() ||
        (written.children_text.span.known() && written.children.empty())) {
      return false;
    }
  }
  return layout.unresolved.empty() && layout.index_of.size() == switches.size();
}

NodeSet covered_nodes(const Cluster& cluster, const CheckedTopology& checked) {
  const Topology& topology = *checked.topology;
  NodeSetUnion covered;
  for (const TopologyUnit& unit : checked.units) covered.add(listed_nodes(cluster, *unit.nodes));
  NodeSetUnion elsewhere;
  for (const NodeKind& kind : cluster.node_kinds) {
    const std::string_view places = kind.entry.value("Topology");
    if (places.empty()) continue;
    // Whether a node finds the place that it names is a check of its own.
    if (names_topology(places, topology.name.value)) {
      covered.add(kind.nodes);
    } else if (cluster.release.has(behaviour::node_leaves_unnamed_topologies)) {
      elsewhere.add(kind.nodes);
    }
  }
  return covered.result() - elsewhere.result();
}

struct CheckedTopologies {
  explicit CheckedTopologies(const Cluster& cluster) {
    for (const Topology* topology : cluster.loaded_topologies()) {
      if (!has_topology_plugin(cluster.release, topology->kind())) continue;
      CheckedTopology checked{topology, units_of(*topology), all.empty()};
      checked.is_readable = !is_topology_file_broken(cluster) &&
                            std::ranges::all_of(checked.units, [&](const TopologyUnit& unit) {
                              return has_known_members(cluster, *unit.nodes);
                            });
      checked.is_whole = checked.is_readable && !checked.units.empty() &&
                         cluster.loaded_topology_file()->reading == TopologyFile::Reading::whole &&
                         (topology->tree() == nullptr || switches_fit_together(cluster, *topology));
      checked.covered = covered_nodes(cluster, checked);
      all.push_back(std::move(checked));
    }
  }

  std::vector<CheckedTopology> all;
};

struct PartitionGroups {
  explicit PartitionGroups(const Cluster& cluster) {
    const auto topologies = checked_topologies(cluster);
    if (topologies.empty() || !cluster.knows_all_nodes) return;
    std::unordered_map<std::string_view, const CheckedTopology*> named;
    for (const CheckedTopology& checked : topologies) {
      named.try_emplace(checked.topology->name.value, &checked);
    }
    std::map<std::pair<const CheckedTopology*, std::string_view>, std::size_t> index_of;
    for (const Partition& partition : cluster.partitions) {
      const Field* name = partition.entry.find("Topology");
      const CheckedTopology* checked = name != nullptr ? named[name->value] : &topologies.front();
      if (checked == nullptr || !checked->is_whole) continue;
      const auto [index, is_new] =
          index_of.try_emplace({checked, partition.nodes.text.value}, all.size());
      if (is_new) all.push_back({checked});
      all[index->second].partitions.push_back(&partition);
    }
    for (PartitionGroup& group : all) {
      const auto widest = std::ranges::max_element(group.partitions, {}, [](const Partition* one) {
        return number_of(one->entry.find("MaxNodes")).value_or(unlimited);
      });
      std::iter_swap(group.partitions.begin(), widest);
    }
  }

  std::vector<PartitionGroup> all;
};

}  // namespace

bool has_topology_plugin(const Release& release, TopologyKind kind) {
  if (kind == TopologyKind::block) return release.has(behaviour::block_plugin);
  return kind < TopologyKind::ring || release.has(behaviour::ring_and_torus_plugins);
}

std::span<const CheckedTopology> checked_topologies(const Cluster& cluster) {
  return cluster.derived<CheckedTopologies>().all;
}

bool is_topology_file_broken(const Cluster& cluster) {
  const TopologyFile* file = cluster.loaded_topology_file();
  return file != nullptr && file->reading == TopologyFile::Reading::broken;
}

bool loads_topology_yaml(const Cluster& cluster) {
  const TopologyFile* file = cluster.loaded_topology_file();
  return file != nullptr && file->format == TopologyFormat::yaml;
}

std::string of_topology(const Cluster& cluster, const Topology& topology) {
  if (!loads_topology_yaml(cluster) || checked_topologies(cluster).size() < 2) return {};
  return fmt::format(" of topology {}", quote(topology.name.value));
}

Span top_of(const Cluster& cluster, FileId file) { return cluster.sources.line_at(file, 0); }

bool names_topology(std::string_view places, std::string_view name) {
  const auto placements = self_placements(places);
  return std::ranges::find(placements, name, &SelfPlacement::topology) != placements.end();
}

bool knows_topology_names(const Cluster& cluster) {
  if (loads_topology_yaml(cluster)) return !is_topology_file_broken(cluster);
  return cluster.slurm_conf && cluster.slurm_conf->is_complete;
}

std::vector<std::string_view> topology_names(const Cluster& cluster) {
  if (!loads_topology_yaml(cluster)) return {"default"};
  std::vector<std::string_view> names;
  for (const CheckedTopology& checked : checked_topologies(cluster)) {
    names.push_back(checked.topology->name.value);
  }
  return names;
}

std::string help_for_topology_name(const Cluster& cluster, std::string_view unknown) {
  if (!loads_topology_yaml(cluster)) return "without topology.yaml, the only one is 'default'";
  return did_you_mean(unknown, topology_names(cluster), "name one that topology.yaml defines");
}

void report_duplicate_units(const Cluster& cluster, TopologyKind kind, std::string_view help,
                            Report& report) {
  for (const CheckedTopology& checked : checked_topologies(cluster)) {
    if (checked.kind() != kind) continue;
    // Slurm compares the names case-sensitively.
    std::unordered_map<std::string_view, Span> seen(checked.units.size());
    for (const TopologyUnit& unit : checked.units) {
      const auto& [name, span] = unit.name;
      const auto [first, is_new] = seen.try_emplace(name, span);
      if (is_new) continue;
      // No fix: only the admin knows if this is one unit or two.
      report.add({
          .span = span,
          .message = fmt::format("{} {} is defined twice", checked.noun(), quote(name)),
          .related = {{first->second, "first defined here"}},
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
