#include "tools/cli/show/subject.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "parsers/topology/listing.hpp"
#include "tools/cli/show/cluster_state.hpp"
#include "tools/output/views/topology_views.hpp"

namespace slurmtopo::commands {

std::unique_ptr<Cluster> read_for_topology(const Invocation& invocation) {
  std::error_code ignored;
  if (!exists(invocation.site().slurm_conf(), ignored)) {
    auto cluster = invocation.site().read();
    const TopologyFile* file = cluster->loaded_topology_file();
    if (file != nullptr && file->reading != TopologyFile::Reading::broken) return cluster;
    if (file != nullptr) {
      throw Error(fmt::format("{} cannot be read", file_name(file->format)),
                  "'slurmtopo lint' says why");
    }
  }
  return invocation.read_whole_config();
}

namespace {

std::vector<std::string_view> topology_names(const Cluster& cluster) {
  std::vector<std::string_view> names;
  for (const Topology* topology : cluster.loaded_topologies())
    names.push_back(topology->name.value);
  return names;
}

}  // namespace

const Topology* choose_topology(const Invocation& invocation, const Cluster& cluster,
                                std::vector<std::string>& words) {
  const std::vector<const Topology*> loaded = cluster.loaded_topologies();
  const std::vector<std::string_view> names = topology_names(cluster);
  std::optional<std::string> name = invocation.value("topology");
  const std::vector<const Partition*> partitions = named_partitions(invocation, cluster);
  if (partitions.size() + (name ? 1 : 0) > 1) {
    throw Error(fmt::format("'show {}' shows one topology", invocation.operands().front()),
                "name one partition or one topology");
  }
  if (!partitions.empty()) return cluster.topology_of(*partitions.front());
  if (!name && !words.empty() && std::ranges::find(names, words.front()) != names.end()) {
    name = words.front();
    words.erase(words.begin());
  }
  if (!name) return loaded.empty() ? nullptr : loaded.front();
  const auto found = std::ranges::find(names, *name);
  if (found == names.end()) {
    throw Error(fmt::format("Slurm {} loads no topology {}", cluster.release.name(), quote(*name)),
                did_you_mean(*name, names, "topology.yaml names the topologies"));
  }
  return loaded[static_cast<std::size_t>(found - names.begin())];
}

namespace {

void explain_no_topology(const Cluster& cluster, Console& console) {
  std::string_view help = "'slurmtopo gen' makes one from an inventory";
  if (cluster.topology_conf) help = "Slurm reads topology.conf only as TopologyPlugin directs";
  if (cluster.topology_yaml) help = "'slurmtopo lint' says why topology.yaml gives none";
  console.note(fmt::format("Slurm {} loads no topology from this config", cluster.release.name()),
               help);
}

std::string draw(const views::Overview& overview, std::string_view format, Palette palette) {
  if (format == "json") return views::topology_json(overview);
  if (format == "svg") return views::draw_svg(overview);
  if (format == "dot") return views::draw_dot(overview);
  return format == "map" ? views::draw_map(overview, palette) : views::draw_spread(overview);
}

}  // namespace

Exit show_topology(Invocation& invocation) {
  allow_only(invocation, {"topology", "partition", "live"}, {"text", "map", "svg", "dot", "json"});
  const ClusterState state(invocation, read_for_topology(invocation), ClusterState::Focus::places);
  const Cluster* cluster = &state.cluster();
  Console& console = invocation.console();
  std::vector<std::string> words(invocation.operands().begin() + 1, invocation.operands().end());
  const Topology* chosen = choose_topology(invocation, *cluster, words);
  std::optional<NodeSet> marked;
  if (!words.empty()) {
    marked = typed_nodes(invocation, *cluster, words,
                         did_you_mean(words.front(), topology_names(*cluster),
                                      "give the name of a topology, or a hostlist, or both"));
    if (marked->empty()) {
      throw Error("the hostlist is empty", "a job has nodes only once it has started");
    }
  }
  if (!invocation.has("live")) warn_if_fatal(*cluster, console);
  if (chosen == nullptr) explain_no_topology(*cluster, console);

  const Topology flat{.name = {.value = "default"}};
  const Topology& topology = chosen == nullptr ? flat : *chosen;
  const std::string format = invocation.value("format").value_or("text");
  if (format == "text" && !marked) {
    console.print(list_topology(*cluster, topology));
  } else {
    console.print(draw(views::Overview(*cluster, topology, marked, state.states()), format,
                       console.palette()));
  }
  return Exit::done;
}

}  // namespace slurmtopo::commands
