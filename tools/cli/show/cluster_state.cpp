#include "tools/cli/show/cluster_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "parsers/hostlist/hostlist.hpp"
#include "tools/cli/show/subject.hpp"
#include "tools/system/controller.hpp"

namespace slurmtopo::commands {
namespace {

bool keeps_jobs_off(std::string_view state) {
  constexpr std::array states{"DOWN", "DRAIN", "FAIL", "FAILING", "FUTURE"};
  return std::ranges::any_of(states, [&](auto word) { return equal_ignoring_case(state, word); });
}

NodeSet configured_as_unavailable(const Cluster& cluster) {
  NodeSetUnion nodes;
  for (const NodeKind& kind : cluster.node_kinds) {
    if (keeps_jobs_off(kind.entry.value("State"))) nodes.add(kind.nodes);
  }
  for (const Record& record : cluster.slurm_conf->records) {
    if (!record.is("DownNodes")) continue;
    const Field* state = record.find("State");
    if (state != nullptr && !keeps_jobs_off(state->value)) continue;
    expand_hostlist(record.head().value, cluster.release, [&](std::string_view name) {
      if (const auto node = cluster.find_node(name)) nodes.add(*node);
    });
  }
  return nodes.result();
}

/// As lines of slurm.conf, they join partitions and blocks the way that they have in Slurm.
std::string lines_for_dynamic_nodes(const Cluster& deployed, const std::vector<LiveNode>& nodes) {
  std::string lines;
  for (const LiveNode& node : nodes) {
    if (!node.is_dynamic() || deployed.find_node(node.name)) continue;
    lines += fmt::format("\nNodeName={} CPUs={} Weight={}", node.name, node.cpus, node.weight);
    if (!node.features.empty()) lines += " Features=" + node.features;
    if (!node.topology.empty()) lines += " Topology=" + node.topology;
  }
  return lines;
}

}  // namespace

ClusterState::ClusterState(const Invocation& invocation)
    : cluster_(invocation.read_whole_config()) {
  if (invocation.has("live")) {
    ask_controller(invocation);
  } else {
    warn_if_fatal(*cluster_, invocation.console());
    unavailable_ = configured_as_unavailable(*cluster_);
    if (cluster_->has_dynamic_nodes()) {
      invocation.console().note("dynamic nodes are not counted",
                                "--live asks the controller for them");
    }
  }
  unavailable_ = unavailable_ | typed_nodes(invocation, *cluster_, invocation.values("down"),
                                            "--down takes a hostlist, such as 'n[017-018]'");
}

void ClusterState::ask_controller(const Invocation& invocation) {
  Console& console = invocation.console();
  const auto controller =
      sys::connect(*cluster_, {.on_wait = [&](std::string_view message) { console.say(message); }});
  const LiveConfig config = controller->config();
  const std::vector<LiveNode> nodes = controller->nodes();
  for (const LivePartition& partition : controller->partitions()) {
    live_partition_states_[partition.name] = live_value(partition.values, "State");
  }
  if (!config.runs_deployed_slurm_conf) {
    console.warn(
        "the controller runs another slurm.conf; partitions and topology come from the files",
        "'slurmtopo diff --live' shows how they differ");
  }

  Site site = invocation.site();
  if (!invocation.has("slurm-version"))
    site.release = Release(config.version, Release::Origin::installed);
  const std::filesystem::path slurm_conf = site.directory / "slurm.conf";
  Overlay files(&sys::disk());
  files.write(slurm_conf, files.read(slurm_conf).bytes + "\n" +
                              lines_for_dynamic_nodes(*cluster_, nodes) + "\n");
  cluster_ = site.read(files);

  NodeSetUnion available;
  for (const LiveNode& node : nodes) {
    const auto known = cluster_->find_node(node.name);
    if (known && node.is_available()) available.add(*known);
  }
  unavailable_ = cluster_->all_nodes() - available.result();
}

views::PartitionStatus ClusterState::status_of(const Partition& partition) const {
  const auto live = live_partition_states_.find(std::string(partition.name.value));
  const std::string_view state =
      live == live_partition_states_.end() ? partition.entry.value("State") : live->second;
  return {.partition = &partition,
          .unavailable = partition.nodes.defined & unavailable_,
          .closed_state = equal_ignoring_case(state, "UP") ? "" : std::string(state)};
}

}  // namespace slurmtopo::commands
