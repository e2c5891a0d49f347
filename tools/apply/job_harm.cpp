#include "tools/apply/job_harm.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/base/error.hpp"
#include "model/cluster/feature_index.hpp"
#include "model/gpu/node_gres.hpp"
#include "model/jobs/placement.hpp"
#include "model/topology/resolved.hpp"
#include "parsers/hostlist/fold.hpp"
#include "parsers/hostlist/hostlist.hpp"
#include "parsers/jobs/constraint.hpp"
#include "tools/apply/live_differences.hpp"

namespace slurmtopo::apply {
namespace {

/// `wanted` is "gpu" or "gpu:h100".
NodeSet nodes_with_gres(const Cluster& cluster, std::string_view wanted) {
  const std::size_t colon = wanted.find(':');
  const auto type =
      colon == std::string_view::npos ? std::nullopt : std::optional(wanted.substr(colon + 1));
  NodeSetUnion nodes;
  for (const NodeKind& kind : cluster.node_kinds) {
    if (count_of(cluster.derived<NodeGres>().of(kind), wanted.substr(0, colon), type) > 0) {
      nodes.add(kind.nodes);
    }
  }
  return nodes.result();
}

ConstraintMatch match_job(const LiveJob& job, const Cluster& cluster, const NodeSet& candidates) {
  ConstraintMatch anywhere{.nodes = candidates, .pools = {candidates}};
  if (job.constraint.empty()) return anywhere;
  const auto& features = cluster.derived<FeatureIndex>();
  try {
    return match_constraint(
        parse_constraint(job.constraint),
        [&features](std::string_view name) { return features.find(name); }, candidates);
  } catch (const Error&) {
    // The controller took it, so it is in a syntax that a later release has added.
    return anywhere;
  }
}

NodeSet required_nodes(const LiveJob& job, const Cluster& cluster) {
  std::vector<NodeId> nodes;
  expand_hostlist(job.required_nodes, cluster.release, [&](std::string_view name) {
    if (const auto node = cluster.find_node(name)) nodes.push_back(*node);
  });
  return NodeSet(std::move(nodes));
}

/// Those of a partition that its blocks leave out, and that so take no job.
NodeSet nodes_outside_blocks(const Cluster& cluster, const Partition& partition) {
  const Topology* topology = cluster.topology_of(partition);
  if (topology == nullptr || Placement(cluster, partition).kind() != TopologyKind::block) return {};
  return partition.nodes.defined - resolve(cluster, *topology).covered;
}

/// Why no size that the job accepts fits, or nothing if one may.
std::optional<std::string> why_no_size_fits(const LiveJob& job, const Placement& placement) {
  const std::uint32_t largest = std::clamp(placement.nodes().size(), job.min_nodes, job.max_nodes);
  std::string reason;
  for (std::uint32_t size = job.min_nodes; size <= largest; ++size) {
    Fit verdict = placement.fits({.nodes = size, .segment = job.segment.value_or(0)});
    if (verdict.outcome != Outcome::cannot_start) return std::nullopt;
    if (reason.empty()) reason = std::move(verdict.reason);
  }
  return fmt::format("{} would not fit, because {}", counted(job.min_nodes, "node"), reason);
}

std::optional<std::string> why_not_in(const LiveJob& job, const Cluster& cluster,
                                      const Partition& partition) {
  NodeSet candidates = partition.nodes.defined;
  for (const std::string& gres : job.gres) {
    candidates = candidates & nodes_with_gres(cluster, gres);
    if (candidates.size() < job.min_nodes) return "too few nodes would have " + quote(gres);
  }
  const ConstraintMatch match = match_job(job, cluster, candidates);
  if (!job.constraint.empty() && !match.admits(job.min_nodes)) {
    return "too few nodes would match " + quote(job.constraint);
  }
  const NodeSet required = required_nodes(job, cluster);
  if (!required.empty()) {
    const NodeSet unusable = required - (match.nodes - nodes_outside_blocks(cluster, partition));
    if (!unusable.empty()) return fold_briefly(unusable, cluster) + " could no longer run it";
  }
  std::optional<std::string> reason;
  for (const NodeSet& pool : match.pools) {
    const NodeSet& usable = required.size() == job.max_nodes ? required : pool;
    reason = why_no_size_fits(job, Placement(cluster, partition, cluster.all_nodes() - usable));
    if (!reason) break;
  }
  return reason;
}

/// Nothing if it may start in one of its partitions.
std::optional<std::string> why_never_starts(const LiveJob& job, const Cluster& cluster) {
  std::optional<std::string> reason;
  for (const std::string_view name : split(job.partitions)) {
    const Partition* partition = cluster.find_partition(name);
    reason = partition != nullptr ? why_not_in(job, cluster, *partition) : std::nullopt;
    if (!reason) break;
  }
  return reason;
}

/// Takes out of a request what nodes report themselves, since no change to slurm.conf touches it.
void keep_what_files_give(LiveJob& job, const Cluster& deployed) {
  if (deployed.setting("NodeFeaturesPlugins") != nullptr &&
      !match_job(job, deployed, {}).unknown_features.empty()) {
    job.constraint.clear();
  }
  const auto is_untyped = [](const Gres& item) { return item.is_gpu() && item.type.empty(); };
  const bool has_untyped_gpus = std::ranges::any_of(deployed.node_kinds, [&](const NodeKind& kind) {
    return std::ranges::any_of(deployed.derived<NodeGres>().of(kind), is_untyped);
  });
  for (std::string& gres : job.gres) {
    if (has_untyped_gpus && nodes_with_gres(deployed, gres).empty())
      gres = gres.substr(0, gres.find(':'));
  }
}

}  // namespace

std::vector<std::string> undefined_nodes_of(const LiveJob& job, const Cluster& cluster) {
  std::vector<std::string> names;
  expand_hostlist(job.is_pending() ? job.required_nodes : job.nodes, cluster.release,
                  [&](std::string_view name) {
                    if (!cluster.find_node(name)) names.emplace_back(name);
                  });
  return names;
}

std::optional<std::string> JobHarm::to(const LiveJob& job) {
  // It has done its work already.
  if (job.state == "COMPLETING") return std::nullopt;
  auto gone = undefined_nodes_of(job, *coming_);
  // An old controller lists no dynamic node that is powered down.
  std::erase_if(gone, [this](const std::string& name) {
    return coming_->has_dynamic_nodes() && !running_->find_node(name) &&
           !deployed_->find_node(name);
  });
  if (!gone.empty() && coming_->knows_all_nodes) {
    const std::vector<std::string_view> names(gone.begin(), gone.end());
    return fold_briefly(names, coming_->release) + " would be removed";
  }
  const auto [harm, is_new] = by_request_.try_emplace(fmt::format(
      "{} {} {} {} {} {} {} {}", job.is_pending(), job.partitions, job.min_nodes, job.max_nodes,
      job.segment.value_or(0), job.constraint, fmt::join(job.gres, ","), job.required_nodes));
  if (is_new) harm->second = to_request(job);
  return harm->second;
}

std::optional<std::string> JobHarm::to_request(LiveJob job) const {
  keep_what_files_give(job, *deployed_);
  for (const std::string_view name : split(job.partitions)) {
    if (coming_->find_partition(name) == nullptr && running_->find_partition(name) != nullptr &&
        !keeps_live_partitions(*coming_)) {
      return fmt::format("partition {} would be removed", quote(name));
    }
  }
  for (const std::string& feature : match_job(job, *coming_, {}).unknown_features) {
    if (running_->derived<FeatureIndex>().find(feature) != nullptr) {
      return "no node would have the feature " + quote(feature);
    }
  }
  for (const std::string& gres : job.gres) {
    if (nodes_with_gres(*coming_, gres).empty() && !nodes_with_gres(*running_, gres).empty()) {
      return "no node would have " + quote(gres);
    }
  }
  if (!job.is_pending()) return std::nullopt;
  auto reason = why_never_starts(job, *coming_);
  return reason && !why_never_starts(job, *running_) ? reason : std::nullopt;
}

}  // namespace slurmtopo::apply
