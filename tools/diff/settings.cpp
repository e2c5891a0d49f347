#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <set>

#include "model/base/secrets.hpp"
#include "model/cluster/settings.hpp"
#include "tools/diff/pairing.hpp"
#include "tools/diff/parts.hpp"
#include "tools/diff/value_changes.hpp"

namespace slurmtopo::plan {
namespace {

void add_if_changed(std::vector<ValueChange>& changes, std::string key, std::string before,
                    std::string after) {
  const auto if_any = [](std::string& text) {
    return text.empty() ? std::nullopt : std::optional(std::move(text));
  };
  if (before != after) changes.push_back({std::move(key), if_any(before), if_any(after)});
}

/// What such a file says cannot be compared, but its name can.
std::string unread_includes(const std::optional<ConfFile>& conf) {
  if (!conf) return {};
  std::vector<std::string> unread;
  for (const Include& include : conf->includes) {
    if (include.file == no_file) unread.push_back(hide_secrets(include.path.value));
  }
  return fmt::to_string(fmt::join(unread, ", "));
}

/// A partition or a NodeSet.
struct Group {
  std::string_view name;
  NodeSet nodes;
  Values values;
  /// Of a partition, where there may be dynamic nodes.
  std::string open_ended_lists;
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

std::vector<Group> partitions_of(const ComparedCluster& side, bool has_dynamic_nodes) {
  std::set<std::string_view> set_names;
  for (const NamedNodeSet& set : side.cluster().node_sets) set_names.insert(set.name.value);
  std::vector<Group> groups;
  for (const Partition& partition : side.cluster().partitions) {
    groups.push_back(
        {partition.name.value, side.shared(partition.nodes.written()),
         Values(side.cluster(), partition),
         has_dynamic_nodes ? open_ended_lists(partition.nodes.text.value, set_names) : ""});
  }
  return groups;
}

std::vector<Group> node_sets_of(const ComparedCluster& side) {
  std::vector<Group> groups;
  for (const NamedNodeSet& set : side.cluster().node_sets) {
    groups.push_back({set.name.value, side.shared(set.nodes.written()),
                      Values(side.cluster(), Section::node_set, set.record->fields.subspan(1))});
  }
  return groups;
}

std::vector<GroupChange> compare_groups(const std::vector<Group>& before,
                                        const std::vector<Group>& after) {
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

  for (std::size_t index = 0; index < after.size(); ++index) {
    const bool is_new = pairing.before(index) == Pairing::none;
    const Group& group = after[index];
    const Group no_group{
        .values = Values(group.values.cluster(), group.values.section(), std::span<const Field>())};
    const Group& was = is_new ? no_group : before[pairing.before(index)];
    GroupChange change{
        .change = is_new ? Change::added : Change::changed,
        .name = std::string(group.name),
        .nodes_added = group.nodes - was.nodes,
        .nodes_removed = was.nodes - group.nodes,
        .values = value_changes(was.values, group.values, std::to_array<Key>({"Nodes"}))};
    add_if_changed(change.values, "Nodes", was.open_ended_lists, group.open_ended_lists);
    if (is_new || was.nodes != group.nodes || !change.values.empty()) {
      changes.push_back(std::move(change));
    }
  }
  return changes;
}

std::string default_partition_name(const Cluster& cluster) {
  const Partition* partition = default_partition(cluster);
  return std::string(partition != nullptr ? partition->name.value : "");
}

}  // namespace

void compare_settings(const Cluster& before, const Cluster& after, Diff& diff) {
  // Where topology.yaml comes or goes, the topologies say all that there is to say.
  std::vector<Key> left_out;
  if (before.loads_topology_yaml() != after.loads_topology_yaml()) left_out = {"TopologyPlugin"};
  diff.settings = value_changes(Values(before), Values(after), left_out);
  add_if_changed(diff.settings, "Include", unread_includes(before.slurm_conf),
                 unread_includes(after.slurm_conf));
  add_if_changed(diff.settings, "default partition", default_partition_name(before),
                 default_partition_name(after));
  diff.cgroup_settings = value_changes(Values(before, Section::cgroup, before.cgroup_conf),
                                       Values(after, Section::cgroup, after.cgroup_conf));
  add_if_changed(diff.cgroup_settings, "Include", unread_includes(before.cgroup_conf),
                 unread_includes(after.cgroup_conf));
}

void compare_partitions(const ComparedCluster& before, const ComparedCluster& after, Diff& diff) {
  const bool is_dynamic = after.cluster().has_dynamic_nodes();
  diff.partitions =
      compare_groups(partitions_of(before, is_dynamic), partitions_of(after, is_dynamic));
  diff.node_sets = compare_groups(node_sets_of(before), node_sets_of(after));
}

}  // namespace slurmtopo::plan
