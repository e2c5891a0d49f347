#include "model/jobs/placement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/number.hpp"
#include "model/cluster/settings.hpp"
#include "model/cluster/values.hpp"
#include "model/jobs/selection/selector.hpp"
#include "model/jobs/unsearched_partitions.hpp"
#include "model/releases/scheduling.hpp"
#include "model/topology/resolved.hpp"

namespace slurmtopo {
namespace {

bool selects_linearly(const Cluster& cluster) {
  return cluster.slurm_conf && Values(cluster)["SelectType"].text.ends_with("linear");
}

bool selects_least_loaded(const Cluster& cluster, const Partition* partition) {
  return Values(cluster)["SelectTypeParameters"].has("CR_LLN") ||
         (partition != nullptr && Values(cluster, *partition)["LLN"].is_on());
}

/// Follows `eval_nodes_tree` in plugins/topology/tree/eval_nodes_tree.c, and `eval_nodes` in
/// ../common/eval_nodes.c.
std::string_view why_tree_is_ignored(const Cluster& cluster, const Partition* partition) {
  if (Values(cluster)["TopologyParam"].has("TopoOptional")) {
    return "with TopoOptional, only jobs with --switches follow the tree";
  }
  if (selects_linearly(cluster)) {
    return cluster.release.has(behaviour::linear_select_follows_tree)
               ? ""
               : "select/linear does not follow the tree";
  }
  return selects_least_loaded(cluster, partition)
             ? "with LLN, jobs take the least loaded nodes and do not follow the tree"
             : "";
}

/// Follows `topology_p_eval_nodes` in plugins/topology/block/topology_block.c.
std::string_view why_blocks_are_ignored(const selection::Pool& pool) {
  if (selects_linearly(*pool.cluster)) return "select/linear does not follow blocks";
  const NodeSet covered = pool.nodes & pool.topology->covered;
  if (covered.empty()) return "none of its available nodes is in a block";
  return (covered - pool.topology->placed_twice).empty()
             ? "each of its nodes has a Topology= that repeats its block in the topology file"
             : "";
}

std::string_view why_topology_is_not_modelled(const ResolvedTopology& topology) {
  switch (topology.kind()) {
    case TopologyKind::ring: return "slurmtopo does not model how jobs are placed on a ring";
    case TopologyKind::torus3d: return "slurmtopo does not model how jobs are placed on a torus";
    case TopologyKind::tree: return topology.unresolved.empty() ? "" : "the switches form a cycle";
    case TopologyKind::block: return topology.base_size > 0 ? "" : "the blocks have no base size";
    default: return "";
  }
}

NodeSet nodes_in(const Cluster& cluster, const Topology& topology) {
  if (topology.is_block() || topology.is_tree()) return resolve(cluster, topology).covered;
  return cluster.all_nodes();
}

std::uint32_t node_limit(const Value& limit) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(
      limit.number().value_or(limit.key == "MinNodes" ? 0 : unlimited), SizeRange().last));
}

bool has_broken_segment(JobShape job, TopologyKind kind, const Release& release) {
  if (job.segment == 0 || job.nodes % job.segment == 0) return false;
  const bool is_under_blocks = kind == TopologyKind::block;
  if (job.segment > job.nodes) {
    return is_under_blocks && !release.has(behaviour::segment_above_job_size_is_ignored);
  }
  return is_under_blocks || release.has(behaviour::segment_must_divide_any_job);
}

}  // namespace

Placement::Placement(const Cluster& cluster, const Partition& partition, const NodeSet& unavailable)
    : cluster_(&cluster),
      nodes_(listed_nodes(cluster, partition.nodes) - unavailable),
      limits_{std::max(1U, node_limit(Values(cluster, partition)["MinNodes"])),
              node_limit(Values(cluster, partition)["MaxNodes"])} {
  choose_kind(cluster.topology_of(partition), &partition);
}

Placement::Placement(const Cluster& cluster, const Topology& topology, const NodeSet& unavailable)
    : cluster_(&cluster), nodes_(nodes_in(cluster, topology) - unavailable) {
  choose_kind(&topology, nullptr);
}

Placement Placement::among_all(const Cluster& cluster, const Partition& partition,
                               const NodeSet& unavailable) {
  Placement placement(cluster, partition, unavailable);
  if (placement.kind_ == TopologyKind::block &&
      cluster.derived<UnsearchedPartitions>().contains(partition)) {
    placement.why_not_modelled_ =
        "too many large partitions have mixed weights; ask about this one with --partition";
  }
  return placement;
}

void Placement::choose_kind(const Topology* written, const Partition* partition) {
  if (written == nullptr) return;
  topology_ = &resolve(*cluster_, *written);
  is_exclusive_ =
      partition != nullptr && sharing_of(*cluster_, *partition).mode == Sharing::Mode::whole_nodes;
  kind_ = topology_->kind();
  if (kind_ == TopologyKind::tree) why_ignored_ = why_tree_is_ignored(*cluster_, partition);
  if (kind_ == TopologyKind::block) why_ignored_ = why_blocks_are_ignored(pool());
  if (!why_ignored_.empty()) kind_ = TopologyKind::flat;
  if (kind_ != TopologyKind::flat) why_not_modelled_ = why_topology_is_not_modelled(*topology_);
}

selection::Pool Placement::pool() const { return {cluster_, topology_, nodes_, is_exclusive_}; }

const selection::Selector* Placement::selector() const {
  if (selector_ || !why_not_modelled_.empty()) return selector_.get();
  if (kind_ == TopologyKind::flat) {
    selector_ = flat_selector(pool());
  } else {
    selector_ = topology_selector(pool());
  }
  return selector_.get();
}

SizeRange Placement::allowed_sizes() const {
  return {limits_.first, std::min(limits_.last, nodes_.size())};
}

/// Follows `_part_access_check` and `_qos_part_check` in slurmctld/job_mgr.c.
std::string Placement::refusal(JobShape job) const {
  if (job.segment > 0 && !cluster_->release.has(behaviour::segment_option)) {
    return fmt::format("Slurm {} has no --segment", cluster_->release.name());
  }
  if (has_broken_segment(job, kind_, cluster_->release)) {
    return fmt::format("{} is not a multiple of the segment size, {}", job.nodes, job.segment);
  }
  if (job.nodes < limits_.first) return fmt::format("the partition has MinNodes={}", limits_.first);
  if (job.nodes > limits_.last) return fmt::format("the partition has MaxNodes={}", limits_.last);
  if (job.nodes > nodes_.size()) {
    return fmt::format("the partition has {}", counted(nodes_.size(), "available node"));
  }
  return {};
}

Fit Placement::fits(JobShape job) const {
  if (std::string reason = refusal(job); !reason.empty()) {
    return {.outcome = Outcome::cannot_start, .reason = std::move(reason)};
  }
  if (selector() == nullptr) return {.reason = std::string(why_not_modelled_)};
  return selector()->place(job);
}

JobSizes Placement::sizes() const {
  const SizeRange range = allowed_sizes();
  if (range.first > range.last) return {};
  return selector() != nullptr ? selector()->sizes(range) : JobSizes{.unknown = {range}};
}

std::optional<std::uint32_t> Placement::largest_job() const {
  const SizeRange range = allowed_sizes();
  if (range.first > range.last) return 0;
  if (selector() == nullptr) return std::nullopt;
  return selector()->largest(range, 0);
}

std::uint32_t Placement::usable_nodes(std::uint32_t segment) const {
  if (selector() == nullptr || nodes_.empty()) return 0;
  return selector()->largest({1, nodes_.size()}, segment);
}

}  // namespace slurmtopo
