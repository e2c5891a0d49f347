#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "model/base/number.hpp"
#include "model/schema/key_table.hpp"
#include "tools/diff/pairing.hpp"
#include "tools/diff/parts.hpp"
#include "tools/diff/values.hpp"

namespace slurmtopo::plan {
namespace {

/// Keys of which every line counts, and not just the last.
bool is_repeatable(Key key, const Release& release) {
  const KeySpec* spec = find_key(Section::global, key, release);
  return spec != nullptr && spec->type == ValueType::repeatable;
}

bool loads_yaml(const Cluster& cluster) {
  return cluster.topology_yaml && cluster.loaded_topology_file() == &*cluster.topology_yaml;
}

/// Whether `TopologyPlugin` is worth a word.
bool plugins_differ(const Cluster& before, const Cluster& after) {
  if (loads_yaml(before) != loads_yaml(after)) return false;
  const auto plugin = [](const Cluster& cluster) {
    std::string_view name = cluster.setting_value("TopologyPlugin");
    name.remove_prefix(name.rfind('/') + 1);
    return name == "none" || name == "default" || name == "flat" ? std::string_view{} : name;
  };
  return plugin(before) != plugin(after);
}

Values global_values(const Cluster& cluster, const std::optional<ConfFile>& conf,
                     bool with_plugin) {
  Values values(cluster.release);
  if (!conf) return values;
  for (const Record& record : conf->records) {
    if (record.is("NodeName") || record.is("PartitionName") || record.is("NodeSet")) continue;
    if (record.is("TopologyPlugin") && !with_plugin) continue;
    values.set_line(record, is_repeatable(record.head().key, cluster.release));
  }
  // What such a file says cannot be compared, but its name can.
  std::vector<std::string_view> unread;
  for (const Include& include : conf->includes) {
    if (include.file == no_file) unread.push_back(include.path.value);
  }
  if (!unread.empty()) values.set_text("Include", fmt::to_string(fmt::join(unread, ", ")));
  return values;
}

/// A partition or a NodeSet.
struct Group {
  std::string_view name;
  NodeSet nodes;
  Values values;
};

/// ALL and NodeSets take in dynamic nodes, which the same nodes by name would not.
std::string open_ended_lists(std::string_view hostlist,
                             const std::set<std::string_view>& set_names) {
  if (equal_ignoring_case(hostlist, "ALL")) return "ALL";
  std::set<std::string_view> named;
  for (const std::string_view item : split(hostlist)) {
    if (set_names.contains(item)) named.insert(item);
  }
  return fmt::to_string(fmt::join(named, ","));
}

Group make_group(const ComparedCluster& side, const Entry& entry, const NodeList& nodes) {
  Group group{entry.record->head().value, side.shared(nodes.written()),
              Values(side.cluster().release)};
  group.values.set_all(entry, std::to_array<Key>({"Nodes"}));
  return group;
}

std::vector<Group> partitions_of(const ComparedCluster& side, bool has_dynamic_nodes) {
  constexpr auto defaults =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"AllowGroups", "ALL"},
                                                                    {"Default", "NO"},
                                                                    {"Hidden", "NO"},
                                                                    {"MaxNodes", "UNLIMITED"},
                                                                    {"MaxTime", "UNLIMITED"},
                                                                    {"OverSubscribe", "NO"},
                                                                    {"RootOnly", "NO"},
                                                                    {"State", "UP"}});
  std::set<std::string_view> set_names;
  for (const NamedNodeSet& set : side.cluster().node_sets) set_names.insert(set.name.value);
  std::vector<Group> groups;
  for (const Partition& partition : side.cluster().partitions) {
    Values& values = groups.emplace_back(make_group(side, partition.entry, partition.nodes)).values;
    for (const auto& [key, value] : defaults) values.assume(Key(key), value);
    const std::string lists = open_ended_lists(partition.nodes.text.value, set_names);
    if (has_dynamic_nodes && !lists.empty()) values.set_text("Nodes", lists);
  }
  return groups;
}

std::vector<Group> node_sets_of(const ComparedCluster& side) {
  std::vector<Group> groups;
  for (const NamedNodeSet& set : side.cluster().node_sets) {
    groups.push_back(make_group(side, {set.record, {}}, set.nodes));
  }
  return groups;
}

std::vector<GroupChange> compare_groups(const std::vector<Group>& before,
                                        const std::vector<Group>& after, const Release& release) {
  Pairing pairing(before.size(), after.size());
  pairing.pair_by([&before](std::size_t index) { return before[index].name; },
                  [&after](std::size_t index) { return after[index].name; });
  std::vector<GroupChange> changes;
  for (std::size_t old = 0; old < before.size(); ++old) {
    if (pairing.after(old) != Pairing::none) continue;
    changes.push_back({.change = Change::removed,
                       .name = std::string(before[old].name),
                       .nodes_removed = before[old].nodes});
  }
  const Group no_group{.values = Values(release)};
  for (std::size_t index = 0; index < after.size(); ++index) {
    const bool is_new = pairing.before(index) == Pairing::none;
    const Group& was = is_new ? no_group : before[pairing.before(index)];
    const Group& group = after[index];
    GroupChange change{.change = is_new ? Change::added : Change::changed,
                       .name = std::string(group.name),
                       .nodes_added = group.nodes - was.nodes,
                       .nodes_removed = was.nodes - group.nodes,
                       .values = compare_values(was.values, group.values)};
    if (is_new || was.nodes != group.nodes || !change.values.empty()) {
      changes.push_back(std::move(change));
    }
  }
  return changes;
}

/// Of several partitions that claim it, the last is the default.
std::optional<std::string> default_partition(const Cluster& cluster) {
  std::optional<std::string> name;
  for (const Partition& partition : cluster.partitions) {
    if (parse_slurm_boolean(partition.entry.value("Default")).value_or(false)) {
      name = partition.name.value;
    }
  }
  return name;
}

}  // namespace

void compare_settings(const Cluster& before, const Cluster& after, Diff& diff) {
  const bool with_plugin = plugins_differ(before, after);
  diff.settings = compare_values(global_values(before, before.slurm_conf, with_plugin),
                                 global_values(after, after.slurm_conf, with_plugin));
  diff.cgroup_settings = compare_values(global_values(before, before.cgroup_conf, true),
                                        global_values(after, after.cgroup_conf, true));
  ValueChange partition{"default partition", default_partition(before), default_partition(after)};
  if (partition.before != partition.after) diff.settings.push_back(std::move(partition));
}

void compare_partitions(const ComparedCluster& before, const ComparedCluster& after, Diff& diff) {
  const bool is_dynamic = after.cluster().has_dynamic_nodes();
  diff.partitions = compare_groups(partitions_of(before, is_dynamic),
                                   partitions_of(after, is_dynamic), diff.release);
  diff.node_sets = compare_groups(node_sets_of(before), node_sets_of(after), diff.release);
}

}  // namespace slurmtopo::plan
