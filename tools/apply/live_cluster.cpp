#include "tools/apply/live_cluster.hpp"

#include <fmt/format.h>

#include "parsers/conf/cluster_reader.hpp"

namespace slurmtopo::apply {
namespace {

std::string pair_if_set(std::string_view key, std::string_view value) {
  return value.empty() ? std::string() : fmt::format(" {}={}", key, value);
}

std::string node_line(const LiveNode& node) {
  return fmt::format("NodeName={}{}{}{}\n", node.name, pair_if_set("Features", node.features),
                     pair_if_set("Gres", node.gres), pair_if_set("Topology", node.topology));
}

Overlay files_read_for(const Cluster& cluster) {
  Overlay files;
  for (FileId file = 0; file < cluster.sources.size(); ++file) {
    files.write(cluster.sources[file].path, cluster.sources[file].content);
  }
  return files;
}

std::unique_ptr<Cluster> read_with_slurm_conf(const Cluster& like, Overlay files,
                                              std::string text) {
  files.write(like.directory / "slurm.conf", std::move(text));
  return read_cluster(files, {like.directory, std::filesystem::absolute(like.directory)},
                      like.release, like.site);
}

}  // namespace

std::unique_ptr<Cluster> running_cluster(const PlannedChange& change) {
  const LiveState& live = *change.live;
  std::string text;
  for (const char* key : {"GresTypes", "SelectType", "SelectTypeParameters", "TopologyParam"}) {
    text += pair_if_set(key, live_value(live.config.values, Key(std::string_view(key)))) + "\n";
  }
  if (change.runs_deployed_topology) {
    text += pair_if_set("TopologyPlugin", change.before.setting_value("TopologyPlugin")) + "\n";
  }
  for (const LiveNode& node : live.nodes) text += node_line(node);
  for (const LivePartition& partition : live.partitions) {
    text += "PartitionName=" + partition.name;
    for (const char* key : {"Nodes", "MinNodes", "MaxNodes", "LLN", "Topology"}) {
      text += pair_if_set(key, live_value(partition.values, Key(std::string_view(key))));
    }
    text += '\n';
  }
  return read_with_slurm_conf(
      change.before, change.runs_deployed_topology ? files_read_for(change.before) : Overlay(),
      std::move(text));
}

std::unique_ptr<Cluster> coming_cluster(const PlannedChange& change) {
  const Cluster& after = change.after;
  // They come first, so that they inherit from no DEFAULT line.
  std::string text;
  for (const LiveNode& node : change.live->nodes) {
    if (node.is_dynamic() && !after.find_node(node.name)) text += node_line(node);
  }
  if (after.slurm_conf) text += after.sources[after.slurm_conf->file].content;
  return read_with_slurm_conf(after, files_read_for(after), std::move(text));
}

}  // namespace slurmtopo::apply
