#include "tools/apply/node_outcome.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "model/cluster/settings.hpp"

namespace slurmtopo::apply {
namespace {

bool is_meant_to_be_away(const LiveNode& node) {
  constexpr std::array states{"DOWN",          "FUTURE",      "POWERED_DOWN",
                              "POWERING_DOWN", "POWERING_UP", "REBOOT_ISSUED"};
  return std::ranges::any_of(states, [&node](const char* state) { return node.is(state); });
}

/// Slurm's own reasons for a drain that a config can cause: validate_node_specs in
/// slurmctld/node_mgr.c, _slurm_rpc_complete_batch_script in proc_req.c, cons_tres/job_test.c.
bool is_drained_by_slurm(const LiveNode& node) {
  constexpr std::array reasons{"Job env setup error", "batch job complete failure",
                               "Bad core count"};
  return std::ranges::any_of(
      reasons, [&node](const char* reason) { return node.reason.starts_with(reason); });
}

std::string_view ports_of(const Cluster& cluster, const LiveNode& node) {
  const auto id = cluster.find_node(node.name);
  return id ? cluster.line_of(*id).entry.value("Port") : std::string_view();
}

/// A slurmd that accepts the reconfigure leaves the state UNKNOWN, even if it then dies. One that
/// stays there was dead before, unless the controller now looks for it elsewhere.
bool was_never_reached(const NodeWatch& watch, const LiveNode& earlier, const LiveNode& node) {
  return node.is("UNKNOWN") && node.is("NOT_RESPONDING") && node.address == earlier.address &&
         ports_of(watch.before, node) == ports_of(watch.after, node);
}

void judge_drain(const NodeWatch& watch, const LiveNode* earlier, const LiveNode& node,
                 NodeOutcome& outcome) {
  if (node.is("INVALID_REG")) {
    if (earlier == nullptr || !earlier->is("INVALID_REG") || watch.made_invalid.contains(node.name))
      outcome.invalid.push_back(&node);
  } else if (earlier == nullptr || earlier->condition() != NodeState::drained) {
    const bool is_ours = watch.changes_programs || is_drained_by_slurm(node);
    (is_ours ? outcome.drained : outcome.drained_by_others).push_back(&node);
  }
}

}  // namespace

bool has_working_slurmd(const LiveNode& node) {
  return node.has_registered && !node.is("NOT_RESPONDING") && !is_meant_to_be_away(node);
}

NodeOutcome judge_nodes(const NodeWatch& watch, const std::vector<LiveNode>& now) {
  std::unordered_map<std::string_view, const LiveNode*> known;
  for (const LiveNode& node : watch.earlier.nodes) known.emplace(node.name, &node);
  const NodeSet meant = unavailable_nodes(watch.after);
  NodeOutcome outcome;
  for (const LiveNode& node : now) {
    const auto found = known.find(node.name);
    const LiveNode* earlier = found != known.end() ? found->second : nullptr;
    // Neither a node that was created meanwhile, nor one that waited in slurm.conf, is our doing.
    if (earlier == nullptr && (node.is_dynamic() || watch.before.find_node(node.name))) continue;
    if (earlier != nullptr && has_working_slurmd(*earlier) && !has_working_slurmd(node) &&
        !is_meant_to_be_away(node)) {
      // slurmd lets an epilog end before it reconfigures.
      const bool is_excused = node.is("COMPLETING") || was_never_reached(watch, *earlier, node);
      (is_excused ? outcome.unchecked : outcome.silent).push_back(&node);
    } else if (node.condition() == NodeState::drained &&
               !meant.contains(
                   watch.after.find_node(node.name).value_or(watch.after.node_count()))) {
      judge_drain(watch, earlier, node, outcome);
    }
  }
  return outcome;
}

std::vector<std::string_view> names_of(const NodeOutcome::Nodes& nodes) {
  std::vector<std::string_view> names;
  names.reserve(nodes.size());
  for (const LiveNode* node : nodes) names.push_back(node->name);
  return names;
}

}  // namespace slurmtopo::apply
