#include "tools/cli/show/cluster_state.hpp"

#include "model/cluster/settings.hpp"
#include "parsers/scontrol/live_cluster.hpp"
#include "parsers/scontrol/live_jobs.hpp"
#include "tools/cli/show/subject.hpp"
#include "tools/system/controller.hpp"

namespace slurmtopo::commands {

ClusterState::ClusterState(const Invocation& invocation)
    : cluster_(invocation.read_whole_config()) {
  if (invocation.has("live")) {
    ask_controller(invocation);
  } else {
    warn_if_fatal(*cluster_, invocation.console());
    unavailable_ = unavailable_nodes(*cluster_);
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
    live_partition_states_[partition.name] =
        parse_partition_state(live_value(partition.values, "State"));
  }
  if (!config.runs_deployed_slurm_conf) {
    console.warn(
        "the controller runs another slurm.conf; partitions and topology come from the files",
        "'slurmtopo diff --live' shows how they differ");
  }

  if (!invocation.has("slurm-version"))
    cluster_->release = Release(config.version, Release::Origin::installed);
  cluster_ = with_dynamic_nodes(*cluster_, sys::disk(), nodes);

  NodeSetUnion available;
  for (const LiveNode& node : nodes) {
    const auto known = cluster_->find_node(node.name);
    if (known && is_available(node.condition())) available.add(*known);
  }
  unavailable_ = cluster_->all_nodes() - available.result();
  busy_ = busy_nodes(nodes, *cluster_);
}

views::PartitionStatus ClusterState::status_of(const Partition& partition) const {
  const auto live = live_partition_states_.find(std::string(partition.name.value));

  return {.partition = &partition,
          .unavailable = partition.nodes.defined & unavailable_,
          .state = live == live_partition_states_.end() ? partition.state : live->second,
          .busy = busy_ ? std::optional((partition.nodes.defined & *busy_) - unavailable_)
                        : std::nullopt};
}

}  // namespace slurmtopo::commands
