#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/cluster/feature_index.hpp"
#include "model/cluster/settings.hpp"
#include "model/gpu/node_gres.hpp"
#include "model/jobs/placement.hpp"
#include "model/jobs/unsearched_partitions.hpp"
#include "tools/diff/parts.hpp"

namespace slurmtopo::plan {
namespace {

std::set<std::string> offered_gres(const Cluster& cluster) {
  std::set<std::string> offered;
  for (const NodeKind& kind : cluster.node_kinds) {
    for (const Gres& gres : cluster.derived<NodeGres>().of(kind)) {
      if (gres.count == 0) continue;
      offered.emplace(gres.name);
      if (!gres.type.empty()) offered.insert(fmt::format("{}:{}", gres.name, gres.type));
    }
  }
  return offered;
}

/// Nothing where a larger job might start as well.
std::optional<std::uint32_t> sure_largest_job(const Placement& placement) {
  const auto largest = placement.largest_job();
  if (!largest || *largest == placement.nodes().size()) return largest;
  const SizeRanges unknown = placement.sizes().unknown;
  return unknown.empty() || unknown.back().last < *largest ? largest : std::nullopt;
}

using LargestJobs = std::map<std::string_view, std::optional<std::uint32_t>>;

/// By partition; none for a config that does not start.
LargestJobs largest_jobs_of(const Config& config) {
  const Cluster& cluster = *config.cluster;
  if (has_fatal(config.findings)) return {};
  if (!cluster.slurm_conf) {
    const auto topologies = cluster.loaded_topologies();
    if (topologies.empty()) return {};
    return {{"", sure_largest_job(Placement(cluster, *topologies.front()))}};
  }
  LargestJobs jobs;
  const NodeSet unavailable = unavailable_nodes(cluster);
  for (const Partition& partition : cluster.partitions) {
    jobs[partition.name.value] =
        sure_largest_job(Placement::among_all(cluster, partition, unavailable));
  }
  return jobs;
}

bool may_change_job_sizes(const Diff& diff) {
  const auto places_nodes = [](const NodeChange& change) {
    const Key key(change.value.key);
    return key == "Topology" || key == "State";
  };
  const auto moves_jobs = [](const ValueChange& change) {
    return starts_with_ignoring_case(change.key, "Topology") || Key(change.key) == "DownNodes";
  };
  return !diff.topologies.empty() || !diff.partitions.empty() || !diff.nodes_added.empty() ||
         !diff.nodes_removed.empty() || std::ranges::any_of(diff.nodes, places_nodes) ||
         std::ranges::any_of(diff.settings, moves_jobs);
}

}  // namespace

bool can_judge_jobs(const Config& config) {
  const Cluster& cluster = *config.cluster;
  return cluster.slurm_conf && cluster.knows_all_nodes && !has_fatal(config.findings);
}

void find_consequences(const Config& before, const Config& after, Diff& diff) {
  if (!diff.nodes.empty() || !diff.nodes_removed.empty() || !diff.settings.empty()) {
    const auto& features = after.cluster->derived<FeatureIndex>();
    for (const auto& [name, nodes] : before.cluster->derived<FeatureIndex>().nodes) {
      if (features.find(name) == nullptr) diff.features_gone.emplace_back(name);
    }
    std::ranges::set_difference(offered_gres(*before.cluster), offered_gres(*after.cluster),
                                std::back_inserter(diff.gres_gone));
  }
  if (can_judge_jobs(before) && can_judge_jobs(after)) {
    diff.jobs = find_job_changes(*before.cluster, *after.cluster, diff);
  } else if (before.cluster->slurm_conf && after.cluster->slurm_conf && !diff.empty()) {
    diff.jobs.not_checked.emplace("any job, because a config is incomplete or has a fatal finding");
  }
  if (!may_change_job_sizes(diff)) return;
  if (const auto& unsearched = after.cluster->derived<UnsearchedPartitions>(); !unsearched.empty())
    diff.jobs.not_checked.insert(unsearched.describe());
  LargestJobs old = largest_jobs_of(before);
  for (const auto& [partition, nodes] : largest_jobs_of(after)) {
    if (nodes || old[partition]) {
      diff.largest_jobs.push_back({std::string(partition), old[partition], nodes});
    }
  }
}

}  // namespace slurmtopo::plan
