#include "tools/apply/live_differences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "model/releases/controller.hpp"
#include "model/topology/self_placements.hpp"
#include "parsers/gres/node_gres.hpp"
#include "parsers/hostlist/fold.hpp"
#include "parsers/hostlist/hostlist.hpp"
#include "tools/apply/live_values.hpp"

namespace slurmtopo::apply {
namespace {

using Subject = LiveDifference::Subject;
using Cause = LiveDifference::Cause;

constexpr std::string_view present = "present";

bool has_same_words(std::string_view left, std::string_view right) {
  if (left == right) return true;
  const auto words = [](std::string_view list) {
    const auto parts = split(list);
    return std::set(parts.begin(), parts.end());
  };
  return words(left) == words(right);
}

/// slurmd may add types and socket bindings to what slurm.conf says.
bool offers_gres(std::span<const Gres> written, std::string_view printed) {
  const std::vector<Gres> live = parse_gres(printed);
  const auto is_named = [written](const Gres& item) { return count_of(written, item.name) > 0; };
  return std::ranges::all_of(
             written,
             [&](const Gres& item) {
               const auto type = item.type.empty() ? std::nullopt : std::optional(item.type);
               return count_of(written, item.name, type) == count_of(live, item.name, type);
             }) &&
         std::ranges::all_of(live,
                             [&](const Gres& item) { return item.count == 0 || is_named(item); });
}

class Comparison {
 public:
  Comparison(const Cluster& files, const LiveState& live) : files_(&files), live_(&live) {
    compare_settings();
    compare_partitions();
    compare_nodes();
  }

  /// Each has the cause that it would have if the deployed files showed it.
  std::vector<LiveDifference> found;

 private:
  void add(Subject subject, std::string_view name, std::string_view key, std::string_view live,
           std::string_view written, Cause cause) {
    found.push_back({subject, std::string(name), std::string(key), std::string(live),
                     std::string(written), cause});
  }

  /// For a value that both scontrol and slurm.conf can set.
  [[nodiscard]] Cause either_edit() const {
    return live_->config.runs_deployed_slurm_conf ? Cause::live_edit : Cause::pending_edit;
  }

  void compare_setting(std::string_view name, std::string_view written) {
    const Key key(name);
    if (!live_->config.values.contains(key) && !is_printed_only_if_set(key)) return;
    const std::string_view printed = live_value(live_->config.values, key);
    if (is_printed_as(key, written, printed)) return;
    const bool is_live = starts_with_ignoring_case(name, "SuspendExc");
    if (is_live && has_word(files_->setting_value("ReconfigFlags"), "KeepPowerSaveSettings"))
      return;
    const bool is_list_of_nodes =
        key == "SuspendExcNodes" && written.find(':') == std::string::npos;
    if (is_list_of_nodes && names_in(written) == names_in(printed)) return;
    add(Subject::setting, {}, name, printed, written,
        is_live ? either_edit() : Cause::pending_edit);
  }

  [[nodiscard]] std::string all_values(Key key) const {
    std::string values;
    for (const Record& record : files_->slurm_conf->records) {
      if (record.is(key)) values.append(record.head().value) += ',';
    }
    return values;
  }

  void compare_settings() {
    for (const auto& [key, field] : files_->settings) {
      compare_setting(field->name,
                      is_script_list(key) ? all_values(key) : std::string(field->value));
    }
    for (const auto& [name, value] : setting_defaults()) {
      if (files_->setting(Key(name)) == nullptr) compare_setting(name, value);
    }
  }

  [[nodiscard]] std::set<std::string> names_in(std::string_view hostlist) const {
    std::set<std::string> names;
    expand_hostlist(hostlist, files_->release, [&](std::string_view name) { names.emplace(name); });
    return names;
  }

  [[nodiscard]] bool is_placed_by_file(NodeId node, const SelfPlacement& placement) const {
    for (const Topology* topology : files_->loaded_topologies()) {
      if (topology->name.value != placement.topology) continue;
      const auto holds = [&](const auto& unit) {
        return unit.name.value == placement.unit(topology->kind) &&
               unit.nodes.defined.contains(node);
      };
      if (topology->is_block() || topology->is_tree())
        return std::ranges::any_of(topology->units, holds);
    }
    return false;
  }

  void compare_node(NodeId id, const LiveNode& node) {
    const NodeKind& kind = files_->kind_of(id);
    const auto differ = [&](std::string_view key, const auto& live, const auto& written,
                            Cause cause) {
      add(Subject::node, node.name, key, fmt::to_string(live), fmt::to_string(written), cause);
    };
    const Field* field = kind.features_field();
    const std::string_view features = field != nullptr ? field->value : std::string_view{};
    if (!has_same_words(features, node.features) &&
        files_->setting("NodeFeaturesPlugins") == nullptr) {
      differ("Features", node.features, features, either_edit());
    }
    if (kind.weight != node.weight) differ("Weight", node.weight, kind.weight, either_edit());
    const std::string_view topology = kind.entry.value("Topology");
    const auto is_kept = [&](const SelfPlacement& place) { return is_placed_by_file(id, place); };
    if (!has_same_words(topology, node.topology) && !keeps_own_placement(node, files_->release) &&
        (!topology.empty() || !std::ranges::all_of(self_placements(node.topology), is_kept))) {
      differ("Topology", node.topology, topology, either_edit());
    }
    if (kind.layout.cpus != node.cpus)
      differ("CPUs", node.cpus, kind.layout.cpus, Cause::pending_edit);
    if (kind.real_memory != node.real_memory) {
      differ("RealMemory", node.real_memory, kind.real_memory, Cause::pending_edit);
    }
    const std::string_view gres = kind.entry.value("Gres");
    if (gres != node.gres && !offers_gres(files_->derived<NodeGres>().of(kind), node.gres)) {
      differ("Gres", node.gres, gres, Cause::pending_edit);
    }
  }

  void compare_nodes() {
    const NodeSet added = files_->all_nodes() - known_nodes();
    for (const LiveNode& node : live_->nodes) {
      if (const auto id = files_->find_node(node.name)) {
        compare_node(*id, node);
      } else if (node.is_dynamic()) {
        undefined_.erase(node.name);
      } else {
        undefined_.insert(node.name);
      }
    }
    for (const std::string& name : undefined_) {
      if (files_->knows_all_nodes) add(Subject::node, name, {}, present, {}, Cause::pending_edit);
    }
    for (const NodeId node : added) {
      add(Subject::node, files_->names[node], {}, {}, present, Cause::added_nodes);
    }
  }

  /// The defined nodes that the controller has. An old one lists no cloud node that is off.
  const NodeSet& known_nodes() {
    if (known_nodes_) return *known_nodes_;
    NodeSetUnion known;
    for (const LiveNode& node : live_->nodes) {
      if (const auto id = files_->find_node(node.name)) known.add(*id);
    }
    for (const LivePartition& partition : live_->partitions) known.add(members_of(partition));
    return *(known_nodes_ = known.result());
  }

  const NodeSet& members_of(const LivePartition& partition) {
    const auto [members, is_new] = members_.try_emplace(partition.nodes);
    if (!is_new) return members->second;
    NodeSetUnion defined;
    expand_hostlist(partition.nodes, files_->release, [&](std::string_view name) {
      if (const auto id = files_->find_node(name)) {
        defined.add(*id);
      } else if (!files_->has_dynamic_nodes()) {
        undefined_.emplace(name);
      }
    });
    return members->second = defined.result();
  }

  void compare_partition(const Partition& partition, const LivePartition& live, bool is_default) {
    const bool keeps_state = has_word(files_->setting_value("ReconfigFlags"), "KeepPartState");
    for (const KeyDefault& limit : partition_defaults()) {
      const Key key(limit.name);
      if (!live.values.contains(key) && !is_printed_only_if_set(key)) continue;
      const auto value = partition_value(partition.entry, limit);
      if (!value || (key == "State" && keeps_state)) continue;
      const std::string_view printed = live_value(live.values, key);
      std::string_view written = *value;
      if (key == "Default") written = is_default ? "YES" : "NO";
      if (is_printed_as(key, written, printed)) continue;
      if (key == "AllocNodes" && names_in(written) == names_in(printed)) continue;
      // Slurm drops a DefaultTime that is above MaxTime.
      if (key == "DefaultTime" && printed == "NONE" && either_edit() == Cause::live_edit) continue;
      const bool is_closed = key == "State" && printed != "UP";
      add(Subject::partition, live.name, limit.name, printed, written,
          is_closed ? Cause::live_edit : either_edit());
    }
    // The nodes of block{b1} follow the topology.
    if (partition.nodes.text.value.find('{') != std::string_view::npos) return;
    const NodeSet written = partition.nodes.defined & known_nodes();
    if (const NodeSet& members = members_of(live); members != written) {
      add(Subject::partition, live.name, "Nodes", fold_briefly(members, *files_),
          fold_briefly(written, *files_), either_edit());
    }
  }

  void compare_partitions() {
    std::unordered_map<std::string_view, const Partition*> written;
    const Partition* last_default = nullptr;
    for (const Partition& partition : files_->partitions) {
      written.emplace(partition.name.value, &partition);
      if (is_printed_as("Default", partition.entry.value("Default"), "YES"))
        last_default = &partition;
    }
    for (const LivePartition& live : live_->partitions) {
      if (const auto partition = written.extract(live.name)) {
        compare_partition(*partition.mapped(), live, partition.mapped() == last_default);
      } else if (files_->knows_all_nodes) {
        add(Subject::partition, live.name, {}, present, {}, either_edit());
      }
    }
    for (const auto& [name, partition] : written) {
      const NodeSet& nodes = partition->nodes.defined;
      const bool is_for_new_nodes = !nodes.empty() && (nodes & known_nodes()).empty();
      add(Subject::partition, name, {}, {}, present,
          is_for_new_nodes ? Cause::added_nodes : either_edit());
    }
  }

  const Cluster* files_;
  const LiveState* live_;
  std::optional<NodeSet> known_nodes_;
  std::unordered_map<std::string_view, NodeSet> members_;
  /// The controller's static nodes that the files lack.
  std::set<std::string> undefined_;
};

}  // namespace

std::vector<LiveDifference> live_differences(const Cluster& before, const Cluster& after,
                                             const LiveState& live) {
  std::vector<LiveDifference> standing = Comparison(before, live).found;
  std::ranges::sort(standing);
  std::vector<LiveDifference> differences;
  for (LiveDifference& difference : Comparison(after, live).found) {
    if (!std::ranges::binary_search(standing, difference)) difference.cause = Cause::proposal;
    // If the controller has loaded these very bytes, only the printing differs.
    if (difference.cause != Cause::proposal && difference.cause != Cause::live_edit &&
        live.config.runs_deployed_slurm_conf) {
      continue;
    }
    differences.push_back(std::move(difference));
  }
  // Where the edit to slurm.conf is accounted for, logging was more likely tuned by hand.
  if (before.plugin_kind() != live.config.plugin ||
      std::ranges::count(differences, Cause::added_nodes, &LiveDifference::cause) > 0) {
    std::erase_if(differences, [](const LiveDifference& each) {
      return each.subject == Subject::setting && tunes_logging(Key(each.key));
    });
  }
  std::ranges::sort(differences);
  return differences;
}

std::vector<std::string> printing_differences(const Cluster& files, const LiveState& live) {
  std::set<std::string> digests;
  for (const LiveDifference& each : Comparison(files, live).found) {
    if (each.cause == Cause::pending_edit && !each.key.empty()) digests.insert(value_digest(each));
  }
  return {digests.begin(), digests.end()};
}

bool keeps_live_partitions(const Cluster& cluster) {
  return has_word(cluster.setting_value("ReconfigFlags"), "KeepPartInfo");
}

bool keeps_own_placement(const LiveNode& node, const Release& release) {
  return node.is_dynamic() || (node.is("CLOUD") && !node.is("POWERED_DOWN") &&
                               release.has(behaviour::cloud_node_keeps_its_placement));
}

}  // namespace slurmtopo::apply
