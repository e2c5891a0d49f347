#include "tools/apply/live_differences.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "model/gpu/node_gres.hpp"
#include "model/releases/controller.hpp"
#include "model/topology/resolved.hpp"
#include "model/topology/self_placements.hpp"
#include "parsers/conf/comparison.hpp"
#include "parsers/hostlist/fold.hpp"
#include "parsers/scontrol/live_cluster.hpp"
#include "tools/diff/compared_cluster.hpp"

namespace slurmtopo::apply {
namespace {

using Subject = LiveDifference::Subject;
using Cause = LiveDifference::Cause;

constexpr std::string_view present = "present";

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

/// A new value replaces a live one on purpose, but a list that gains an item is not meant to lose
/// those that scontrol gave it. `standing` is sorted.
bool drops_live_items(const LiveDifference& difference, std::span<const LiveDifference> standing) {
  if (!Key(difference.key).is_any_of({"Features", "Nodes"})) return false;
  const auto same = std::ranges::lower_bound(
      standing, LiveDifference{difference.subject, difference.name, difference.key});
  return same != standing.end() && same->name == difference.name && same->key == difference.key &&
         same->cause == Cause::live_edit;
}

class Comparison {
 public:
  /// `running` is the model of `live`.
  Comparison(const Cluster& files, const Cluster& running, const LiveState& live, bool is_loaded)
      : files_(files, names_), running_(running, names_), live_(&live), is_loaded_(is_loaded) {
    NodeSetUnion known;
    known.add(running_.shared(running.all_nodes()));
    // An old controller lists no cloud node that is off, other than in its partitions.
    for (const Partition& each : running.partitions)
      known.add(running_.shared(each.nodes.undefined));
    known_ = known.result();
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
    return is_loaded_ ? Cause::live_edit : Cause::pending_edit;
  }

  [[nodiscard]] const Cluster& files() const { return files_.cluster(); }
  [[nodiscard]] const Cluster& running() const { return running_.cluster(); }
  [[nodiscard]] bool keeps(std::string_view flag) const {
    return Values(files())["ReconfigFlags"].has(flag);
  }

  void add(Subject subject, std::string_view name, const ChangedValue& change, Cause cause) {
    if (change.after.spec != nullptr)
      add(subject, name, change.after.spec->name, change.before.text, change.after.text, cause);
  }

  void compare_settings() {
    for (const ChangedValue& change : changed_values(Values(running()), Values(files()))) {
      if (!can_be_compared(live_->config.values, change.before, change.after)) continue;
      const Key key = change.after.key;
      const bool is_live =
          key.is_any_of({"SuspendExcNodes", "SuspendExcParts", "SuspendExcStates"});
      if (is_live && keeps("KeepPowerSaveSettings")) continue;
      add(Subject::setting, {}, change, is_live ? either_edit() : Cause::pending_edit);
    }
  }

  [[nodiscard]] bool is_placed_by_file(NodeId node, const SelfPlacement& placement) const {
    for (const Topology* topology : files().loaded_topologies()) {
      if (topology->name.value != placement.topology) continue;
      if (!topology->is_block() && !topology->is_tree()) continue;
      const auto& index_of = resolve(files(), *topology).index_of;
      const auto unit = index_of.find(placement.unit(topology->kind));
      // A switch that only a node names is not among those of the file.
      return unit != index_of.end() && unit->second < topology->units.size() &&
             topology->units[unit->second].nodes.defined.contains(node);
    }
    return false;
  }

  /// `live` is a node of `running`, and `written` the same node in `files`.
  void compare_node(NodeId live, NodeId written) {
    const NodeKind& was = running().kind_of(live);
    const NodeKind& kind = files().kind_of(written);
    const auto [changes, is_new] = by_kinds_.try_emplace({&was, &kind});
    if (is_new) changes->second = changed_values(Values(running(), was), Values(files(), kind));
    const LiveNode& node = live_->nodes[running().line_of_node[live]];
    const auto is_kept = [&](const SelfPlacement& place) {
      return is_placed_by_file(written, place);
    };
    for (const ChangedValue& change : changes->second) {
      const Key key = change.after.key;
      const bool is_live =
          key == "Weight" ||
          (key == "Features" && files().setting("NodeFeaturesPlugins") == nullptr) ||
          (key == "Topology" && !keeps_own_placement(node, files().release) &&
           (change.after.is_set() ||
            !std::ranges::all_of(self_placements(node.topology), is_kept)));
      const bool is_pending =
          key == "RealMemory" ||
          (was.layout != kind.layout &&
           key.is_any_of({"Boards", "CoresPerSocket", "CPUs", "Sockets", "ThreadsPerCore"})) ||
          (key == "Gres" && !offers_gres(files().derived<NodeGres>().of(kind), node.gres));
      if (is_live || is_pending)
        add(Subject::node, node.name, change, is_live ? either_edit() : Cause::pending_edit);
    }
    compare_state(node, written);
  }

  /// slurmctld/node_mgr.c: load_all_node_state lets the files' DOWN, DRAIN and FAIL win.
  void compare_state(const LiveNode& node, NodeId written) {
    if (!is_available(node.condition())) return;
    const NodeState state = state_in_files(files(), written);
    std::string_view word;
    if (state == NodeState::down) word = "DOWN";
    if (state == NodeState::drained) word = "DRAIN";
    if (state == NodeState::failing) word = "FAIL";
    if (!word.empty()) add(Subject::node, node.name, "State", "in service", word, either_edit());
  }

  void compare_nodes() {
    // The shared indexes begin with those of the files.
    for (NodeId live = 0; live < running().names.size(); ++live) {
      const bool is_listed = running().is_defined(live);
      if (const NodeId node = running_.shared(live); files().is_defined(node)) {
        if (is_listed) compare_node(live, node);
      } else if (files().knows_all_nodes &&
                 !(is_listed ? live_->nodes[running().line_of_node[live]].is_dynamic()
                             : files().has_dynamic_nodes())) {
        add(Subject::node, names_[node], {}, present, {}, Cause::pending_edit);
      }
    }
    for (const NodeId node : files().all_nodes() - known_) {
      add(Subject::node, names_[node], {}, {}, present, Cause::added_nodes);
    }
  }

  void compare_partition(const Partition& live, const LiveFields& printed,
                         const Partition& partition) {
    for (const ChangedValue& change :
         changed_values(Values(running(), live), Values(files(), partition))) {
      const bool is_state = change.after.key == "State";
      if (!can_be_compared(printed, change.before, change.after) ||
          (is_state && keeps("KeepPartState")))
        continue;
      const bool is_closed = is_state && live.state != PartitionState::up;
      add(Subject::partition, live.name.value, change,
          is_closed ? Cause::live_edit : either_edit());
    }
    // The nodes of block{b1} follow the topology.
    if (partition.nodes.text.value.find('{') != std::string_view::npos) return;
    const NodeSet written = partition.nodes.defined & known_;
    const NodeSet members = running_.shared(live.nodes.written()) & files().all_nodes();
    if (members == written) return;
    add(Subject::partition, live.name.value, "Nodes", fold_briefly(members, files()),
        fold_briefly(written, files()), either_edit());
  }

  void compare_partitions() {
    std::unordered_map<std::string_view, const Partition*> written;
    for (const Partition& partition : files().partitions)
      written.emplace(partition.name.value, &partition);
    auto printed = live_->partitions.begin();
    for (const Partition& live : running().partitions) {
      const LiveFields& values = (printed++)->values;
      if (const auto partition = written.extract(live.name.value)) {
        compare_partition(live, values, *partition.mapped());
      } else if (files().knows_all_nodes) {
        add(Subject::partition, live.name.value, {}, present, {}, either_edit());
      }
    }
    for (const auto& [name, partition] : written) {
      const NodeSet& nodes = partition->nodes.defined;
      const bool is_for_new_nodes = !nodes.empty() && (nodes & known_).empty();
      add(Subject::partition, name, {}, {}, present,
          is_for_new_nodes ? Cause::added_nodes : either_edit());
    }
  }

  NodeNames names_;
  plan::ComparedCluster files_;
  plan::ComparedCluster running_;
  const LiveState* live_;
  bool is_loaded_;
  /// Every node that the controller has.
  NodeSet known_;
  std::map<std::pair<const NodeKind*, const NodeKind*>, std::vector<ChangedValue>> by_kinds_;
};

}  // namespace

std::vector<LiveDifference> live_differences(const Cluster& before, const Cluster& after,
                                             const LiveState& live) {
  return compare_with_live(before, after, live, live.config.runs_deployed_slurm_conf).differences;
}

LiveComparison compare_with_live(const Cluster& before, const Cluster& after, const LiveState& live,
                                 bool is_loaded) {
  const auto running = running_cluster(before, Overlay(), live);
  std::vector<LiveDifference> standing = Comparison(before, *running, live, is_loaded).found;
  std::vector<LiveDifference> remaining = Comparison(after, *running, live, is_loaded).found;
  std::ranges::sort(standing);
  std::ranges::sort(remaining);
  LiveComparison result;
  auto& [differences, settled] = result;
  std::ranges::set_difference(standing, remaining, std::back_inserter(settled));
  for (LiveDifference& difference : remaining) {
    if (!std::ranges::binary_search(standing, difference) &&
        !drops_live_items(difference, standing))
      difference.cause = Cause::proposal;
    // If the controller has loaded these very bytes, only the printing differs.
    if (difference.cause == Cause::proposal || difference.cause == Cause::live_edit || !is_loaded)
      differences.push_back(std::move(difference));
  }
  // Where the edit to slurm.conf is accounted for, logging was more likely tuned by hand.
  if (!is_loaded &&
      (before.plugin_kind() != live.config.plugin ||
       std::ranges::count(differences, Cause::added_nodes, &LiveDifference::cause) > 0)) {
    std::erase_if(differences, [](const LiveDifference& each) {
      return each.subject == Subject::setting &&
             Key(each.key).is_any_of({"DebugFlags", "SlurmctldDebug", "SlurmSchedLogLevel"});
    });
  }
  std::ranges::sort(differences);
  return result;
}

NodeState state_in_files(const Cluster& cluster, NodeId node) {
  const auto listed = cluster.down_nodes.find(node);
  return listed != cluster.down_nodes.end() ? listed->second : cluster.kind_of(node).state;
}

bool keeps_live_partitions(const Cluster& cluster) {
  return Values(cluster)["ReconfigFlags"].has("KeepPartInfo");
}

bool keeps_own_placement(const LiveNode& node, const Release& release) {
  return node.is_dynamic() || (node.is("CLOUD") && !node.is("POWERED_DOWN") &&
                               release.has(behaviour::cloud_node_keeps_its_placement));
}

}  // namespace slurmtopo::apply
