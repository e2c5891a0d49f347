#include "tools/cli/show/cluster_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "model/base/text.hpp"
#include "parsers/hostlist/hostlist.hpp"
#include "parsers/scontrol/live_cluster.hpp"
#include "tools/diff/diff.hpp"
#include "tools/system/controller.hpp"

namespace slurmtopo::commands {
namespace {

using views::Activity;

views::NodeStates::State unavailable_as(NodeState state, std::string_view reason) {
  std::string_view word = "not responding";
  if (state == NodeState::future) word = "future";
  if (state == NodeState::down) word = "down";
  if (state == NodeState::drained) word = "drained";
  if (state == NodeState::failing) word = "failing";
  return {Activity::unavailable,
          reason.empty() ? std::string(word) : fmt::format("{}: {}", word, reason)};
}

views::NodeStates::State state_of(const LiveNode& node) {
  if (!is_available(node.condition())) return unavailable_as(node.condition(), node.reason);
  if (!node.is("IDLE") || node.is("COMPLETING") || node.is("POWERING_DOWN"))
    return {Activity::busy};
  return {node.is("RESERVED") || node.is("MAINTENANCE") ? Activity::reserved : Activity::idle};
}

}  // namespace

void note_unchecked_members(const LiveState& live, Console& console) {
  if (live.unchecked_members.empty()) return;
  console.note(fmt::format("the controller does not show whether the dynamic nodes {} have joined "
                           "their block or switch, so that is not checked",
                           printable(live.unchecked_members)),
               "each joins at the first reconfigure after it registers");
}

ClusterState::ClusterState(const Invocation& invocation, std::unique_ptr<Cluster> files,
                           Focus focus)
    : cluster_(std::move(files)) {
  if (invocation.has("live")) {
    ask_controller(invocation, focus);
  } else {
    if (cluster_->has_dynamic_nodes())
      invocation.console().note("dynamic nodes are not counted",
                                "--live asks the controller for them");
    read_states_in_files();
  }
  unavailable_ = states_.those(Activity::unavailable);
  in_use_ = states_.those(Activity::busy) | states_.those(Activity::reserved);
}

void ClusterState::read_states_in_files() {
  states_.of_node.resize(cluster_->node_count());
  for (const NodeKind& kind : cluster_->node_kinds) {
    if (is_available(kind.state)) continue;
    for (const NodeId node : kind.nodes)
      states_.of_node[node] =
          unavailable_as(kind.state, cluster_->line_of(node).entry.value("Reason"));
  }
  for (const auto& [node, state] : cluster_->down_nodes) {
    const Field* reason = cluster_->down_lines.at(node)->find("Reason");
    states_.of_node[node] = is_available(state)
                                ? views::NodeStates::State{}
                                : unavailable_as(state, reason != nullptr ? reason->value : "");
  }
}

void ClusterState::ask_controller(const Invocation& invocation, Focus focus) {
  Console& console = invocation.console();
  const auto controller =
      sys::connect(*cluster_, {.on_wait = [&](std::string_view message) { console.say(message); }});
  LiveState live = controller->state();
  live.reservations = controller->reservations();
  if (!live.config.runs_deployed_slurm_conf) {
    console.warn(
        "the controller runs a different slurm.conf; partitions and topology come from the files",
        "'slurmtopo diff --live' shows how they differ");
  }
  if (!invocation.has("slurm-version"))
    cluster_->release = Release(live.config.version, Release::Origin::installed);
  const auto was_moved = [this](const LiveNode& node) {
    const auto known = node.topology.empty() ? std::nullopt : cluster_->find_node(node.name);
    return known && cluster_->line_of(*known).entry.value("Topology") != node.topology;
  };
  cluster_ = focus == Focus::places && std::ranges::any_of(live.nodes, was_moved)
                 ? running_cluster(*cluster_, sys::disk(), live)
                 : with_dynamic_nodes(*cluster_, sys::disk(), live.nodes);
  read_live_states(live);
  if (focus == Focus::places) compare_topologies(live, console);
}

void ClusterState::read_live_states(const LiveState& live) {
  states_.is_live = true;
  states_.of_node.assign(cluster_->node_count(),
                         {Activity::unavailable, "unknown to the controller"});
  // An old controller lists no cloud node that is off.
  for (const NodeKind& kind : cluster_->node_kinds) {
    if (kind.state != NodeState::cloud || !live.config.runs_deployed_slurm_conf) continue;
    for (const NodeId node : kind.nodes) states_.of_node[node] = {};
  }
  for (const LiveNode& node : live.nodes) {
    if (const auto known = cluster_->find_node(node.name)) states_.of_node[*known] = state_of(node);
  }
  // The controller flags the nodes of a reservation only some seconds after it begins.
  for (const LiveReservation& reservation : live.reservations) {
    if (!reservation.is_active) continue;
    expand_hostlist(reservation.nodes, cluster_->release, [this](std::string_view name) {
      const auto node = cluster_->find_node(name);
      if (node && states_.of(*node) == Activity::idle)
        states_.of_node[*node] = {Activity::reserved};
    });
  }
  std::unordered_map<std::string_view, PartitionState> state_named;
  for (const LivePartition& partition : live.partitions)
    state_named[partition.name] = parse_partition_state(live_value(partition.values, "State"));
  for (Partition& partition : cluster_->partitions) {
    if (const auto state = state_named.find(partition.name.value); state != state_named.end())
      partition.state = state->second;
  }
}

/// No job gets a node that the file gives a place and the controller does not.
void ClusterState::compare_topologies(const LiveState& live, Console& console) {
  note_unchecked_members(live, console);
  const plan::Diff drift = plan::compare_with_controller(live, *cluster_);
  if (drift.empty()) return;
  console.warn("the controller's topology differs from the file; this shows the file's",
               "'slurmtopo diff --live' shows how, and 'slurmtopo apply' on the config directory "
               "loads the file");
  for (const plan::TopologyDiff& topology : drift.topologies) {
    if (topology.change != plan::Change::changed) continue;
    for (const NodeId listed : topology.nodes_added) {
      const auto node = cluster_->find_node(drift.names[listed]);
      if (!node || states_.of(*node) == Activity::unavailable) continue;
      states_.of_node[*node] = {
          Activity::unavailable,
          fmt::format("joins its {} at the next reconfigure", unit_noun(topology.kind))};
    }
  }
}

views::PartitionStatus ClusterState::status_of(const Partition& partition) const {
  return {.partition = &partition,
          .unavailable = partition.nodes.defined & unavailable_,
          .state = partition.state,
          .busy = states_.is_live
                      ? std::optional((partition.nodes.defined & in_use_) - unavailable_)
                      : std::nullopt};
}

}  // namespace slurmtopo::commands
