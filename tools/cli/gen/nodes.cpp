#include <fmt/format.h>

#include "parsers/hostlist/fold.hpp"
#include "parsers/topology/writer.hpp"
#include "tools/cli/config_edits.hpp"
#include "tools/cli/gen/results.hpp"
#include "tools/gen/check.hpp"
#include "tools/node/models.hpp"

namespace slurmtopo::commands {
namespace {

/// A name that the topology lists already, where nodes are dynamic, is meant to register itself.
std::vector<node::Machine> machines_of(const gen::Members& members, const Cluster& deployed) {
  NodeSetUnion listed;
  for (const Topology* topology : deployed.loaded_topologies()) {
    for (const WrittenUnit& unit : topology->units) listed.add(unit.nodes.undefined);
  }
  const NodeSet dynamic = deployed.has_dynamic_nodes() ? listed.result() : NodeSet();
  std::vector<node::Machine> machines;
  machines.reserve(members.all.size());
  for (const auto& [node, host] : members.all) {
    if (!dynamic.contains(node)) machines.push_back({host.name, host.machine_type});
  }
  return machines;
}

std::optional<NodeId> fallback_model(const Invocation& invocation, const Cluster& cluster) {
  const auto name = invocation.value("like");
  if (!name) return std::nullopt;
  if (const auto node = cluster.find_node(*name)) return node;
  throw Error("slurm.conf has no node " + quote(*name), "give --like one node that it defines");
}

void tell_change(const node::NodeChange& change, const Cluster& cluster, Notices& notices) {
  std::vector<std::string_view> added;
  for (const node::Arrival& arrival : change.arrivals)
    added.insert(added.end(), arrival.names.begin(), arrival.names.end());
  if (!added.empty())
    notices.note(fmt::format("the patch adds {} to slurm.conf: {}", counted(added.size(), "node"),
                             fold_briefly(added, cluster.release)));
  if (!change.removed.empty())
    notices.note(fmt::format("the patch removes {} from slurm.conf: {}",
                             counted(change.removed.size(), "node"),
                             fold_briefly(change.removed, cluster)));
}

}  // namespace

std::vector<plan::FileChange> with_node_changes(const Invocation& invocation, const Site& site,
                                                const gen::Generated& generated,
                                                const gen::Context& context) {
  const Cluster& deployed = *context.cluster;
  plan::Proposal proposal = plan::propose_topology(
      sys::disk(), deployed,
      {generated.format,
       write_draft(generated.draft, generated.format, deployed.names, context.target)});
  if (const auto& obstacle = proposal.obstacle) throw Error(*obstacle);
  std::unique_ptr<Cluster> changed = proposal.changes.empty() ? nullptr : site.read(proposal.files);
  const Cluster& cluster = changed ? *changed : deployed;
  gen::refuse_if_misread(cluster);
  Notices standing;
  // Both clusters have the nodes of one slurm.conf, and so give them the same numbers.
  node::NodeChange change{
      node::arrivals_from_inventory(cluster, machines_of(generated.members, deployed),
                                    fallback_model(invocation, cluster), standing),
      generated.pruned & cluster.all_nodes()};
  for (const Notice& notice : standing.all()) context.remind(notice.message, notice.help);
  tell_change(change, cluster, *context.notices);
  if (!change.arrivals.empty() || !change.removed.empty())
    changed = node::propose_change(proposal, cluster, std::move(change), *context.notices);
  // A patch still has to pass apply's guards, but nothing would check the files after --write.
  if (changed && report_new_findings(site, deployed, *changed, invocation.console()) &&
      invocation.has("write")) {
    throw Error("the result has a new error, so nothing was written",
                "fix its cause, or leave out --write to get the change as a patch");
  }
  return std::move(proposal.changes);
}

}  // namespace slurmtopo::commands
