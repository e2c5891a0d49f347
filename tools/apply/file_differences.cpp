#include "tools/apply/file_differences.hpp"

#include <algorithm>
#include <set>

#include "model/cluster/named_paths.hpp"
#include "model/cluster/values.hpp"
#include "model/schema/change_effects.hpp"
#include "parsers/conf/config_files.hpp"
#include "parsers/hostlist/fold.hpp"
#include "tools/diff/diff.hpp"

namespace slurmtopo::apply {
namespace {

/// Puts how two configs differ into the form in which a controller differs from one.
class FileComparison {
 public:
  using Subject = LiveDifference::Subject;
  using Cause = LiveDifference::Cause;

  FileComparison(const plan::Config& before, const plan::Config& after)
      : diff_(plan::compare_values(before, after)) {
    for (const plan::ValueChange& value : diff_.settings) {
      // The partitions' own keys tell of the first, and the topologies of the second.
      if (value.key != "default partition" && Key(value.key) != "TopologyPlugin")
        add(Subject::setting, {}, value);
    }
    for (const plan::ValueChange& value : diff_.cgroup_settings) add(Subject::cgroup, {}, value);
    compare_nodes();
    for (const plan::GroupChange& partition : diff_.partitions) compare_partition(partition);
    if (!diff_.gres_settings.empty()) add_file("gres.conf");
    for (const plan::GroupChange& file : diff_.other_files) add_file(file.name);
    for (const ConfigScript& script : scripts_of(*after.cluster)) {
      const auto path = after.cluster->directory / script.name;
      if (script.is_shipped && before.files->read(path).bytes != after.files->read(path).bytes)
        add_file(script.name);
    }
    std::ranges::sort(found);
  }

  /// Each has the cause that it would have if it waited in the deployed files.
  std::vector<LiveDifference> found;

 private:
  void add(Subject subject, std::string_view name, const plan::ValueChange& value,
           Cause cause = Cause::pending_edit) {
    found.push_back({subject, std::string(name), value.key, value.before.value_or(""),
                     value.after.value_or(""), cause});
  }

  void add_file(const std::string& name) { add(Subject::file, name, {{}, "old", "new"}); }

  void compare_nodes() {
    for (const NodeId node : diff_.nodes_added)
      add(Subject::node, diff_.names[node], {.after = "present"}, Cause::added_nodes);
    for (const NodeId node : diff_.nodes_removed)
      add(Subject::node, diff_.names[node], {.before = "present"});
    for (const auto& [nodes, value] : diff_.nodes) {
      for (const NodeId node : nodes - diff_.nodes_added - diff_.nodes_removed)
        add(Subject::node, diff_.names[node], value);
    }
  }

  void compare_partition(const plan::GroupChange& partition) {
    const NodeSet gained = partition.nodes_added - diff_.nodes_added;
    const NodeSet lost = partition.nodes_removed - diff_.nodes_removed;
    if (partition.change == plan::Change::removed) {
      add(Subject::partition, partition.name, {.before = "present"});
    } else if (partition.change == plan::Change::added) {
      const bool is_for_new_nodes = gained.empty() && !partition.nodes_added.empty();
      add(Subject::partition, partition.name, {.after = "present"},
          is_for_new_nodes ? Cause::added_nodes : Cause::pending_edit);
    } else {
      for (const plan::ValueChange& value : partition.values)
        add(Subject::partition, partition.name, value);
      if (gained.empty() && lost.empty()) return;
      const auto listed = [this](const NodeSet& nodes) {
        return nodes.empty() ? "" : "...," + fold_briefly(diff_.names.of(nodes), diff_.release);
      };
      add(Subject::partition, partition.name, {"Nodes", listed(lost), listed(gained)});
    }
  }

  plan::Diff diff_;
};

/// What a difference is about, whatever its values.
struct Place {
  explicit Place(const LiveDifference& difference)
      : subject(difference.subject), name(difference.name), key(difference.key) {}

  LiveDifference::Subject subject;
  std::string name;
  Key key;
  auto operator<=>(const Place&) const = default;
};

std::set<Place> places_of(const std::vector<LiveDifference>& differences) {
  std::set<Place> places;
  for (const LiveDifference& each : differences) places.emplace(each);
  return places;
}

std::vector<LiveDifference> differences_in_files(const Request& request) {
  const plan::Config loaded{&request.loaded, &request.loaded_files};
  const auto since_loaded = [&](const Cluster& cluster, const Files& files) {
    return &cluster == &request.loaded ? std::vector<LiveDifference>()
                                       : FileComparison(loaded, {&cluster, &files}).found;
  };
  const auto waiting = since_loaded(request.before, request.deployed_files);
  auto differences = since_loaded(request.after, request.proposal.files);
  for (LiveDifference& each : differences) {
    const bool is_rewritten = each.subject == LiveDifference::Subject::file &&
                              request.proposal.files.changes().contains(
                                  (request.after.directory / each.name).lexically_normal());
    if (is_rewritten || !std::ranges::binary_search(waiting, each))
      each.cause = LiveDifference::Cause::proposal;
  }
  return differences;
}

}  // namespace

std::vector<LiveDifference> all_differences(const Request& request) {
  using Cause = LiveDifference::Cause;
  std::vector<LiveDifference> in_files = differences_in_files(request);
  if (request.live == nullptr) return in_files;
  auto [differences, settled] = compare_with_live(request.loaded, request.after, *request.live,
                                                  request.circumstances.knows_slurm_conf);
  std::map<Place, Cause> cause_in_files;
  for (const LiveDifference& each : in_files) cause_in_files.emplace(each, each.cause);
  const std::set<Place> edited_live = places_of(settled);
  for (LiveDifference& each : differences) {
    const auto cause = cause_in_files.find(Place(each));
    if (each.cause == Cause::proposal && cause != cause_in_files.end()) each.cause = cause->second;
    // Whoever applies the directory itself means to load what is in it.
    if (request.is_in_place && each.cause == Cause::pending_edit) each.cause = Cause::proposal;
  }
  // What the controller prints is the better witness: it may have the new value already.
  const std::set<Place> printed = places_of(differences);
  for (LiveDifference& each : in_files) {
    if (!printed.contains(Place(each)) && !edited_live.contains(Place(each)))
      differences.push_back(std::move(each));
  }
  std::ranges::sort(differences);
  return std::move(differences);
}

std::vector<ConfigScript> scripts_of(const Cluster& cluster) {
  std::vector<ConfigScript> scripts;
  for (const NamedPath& named : named_paths(cluster)) {
    if (named.key->is_run() && named.name)
      scripts.push_back({.name = *named.name, .is_shipped = *named.name == named.path});
  }
  return scripts;
}

}  // namespace slurmtopo::apply
