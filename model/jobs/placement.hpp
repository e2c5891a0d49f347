#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "model/cluster/cluster.hpp"
#include "model/jobs/job.hpp"

namespace slurmtopo {

namespace selection {
class Selector;
struct Pool;
}  // namespace selection
struct ResolvedTopology;

/// Which jobs can start on an otherwise idle partition. It counts nodes only: CPUs, memory, GRES,
/// features and accounting limits are taken to allow the job. The cluster must outlive it.
class Placement {
 public:
  Placement(const Cluster& cluster, const Partition& partition, const NodeSet& unavailable = {});
  /// As for a partition, with no limits, of all the nodes in a topology of the cluster.
  Placement(const Cluster& cluster, const Topology& topology, const NodeSet& unavailable = {});

  /// As one of all the partitions: under blocks, one of `UnsearchedPartitions` is not modelled.
  static Placement among_all(const Cluster& cluster, const Partition& partition,
                             const NodeSet& unavailable = {});

  /// The nodes of the partition that are available.
  [[nodiscard]] const NodeSet& nodes() const { return nodes_; }
  /// What places the jobs: flat where Slurm ignores the partition's topology.
  [[nodiscard]] TopologyKind kind() const { return kind_; }
  /// Why it does; empty if it does not, or if there is no topology.
  [[nodiscard]] std::string_view why_ignored() const { return why_ignored_; }
  /// Empty where slurmtopo models it. Otherwise only counts and limits give a sure verdict.
  [[nodiscard]] std::string_view why_not_modelled() const { return why_not_modelled_; }
  /// `MinNodes` to `MaxNodes`.
  [[nodiscard]] SizeRange limits() const { return limits_; }

  [[nodiscard]] Fit fits(JobShape job) const;
  /// What becomes of each job without segments, within the limits and the number of nodes.
  [[nodiscard]] JobSizes sizes() const;
  /// The largest that is known to start: 0 if none is, and nothing where it is not modelled.
  [[nodiscard]] std::optional<std::uint32_t> largest_job() const;
  /// Under blocks, how many nodes jobs with segments of this size can keep busy between them.
  [[nodiscard]] std::uint32_t usable_nodes(std::uint32_t segment) const;

 private:
  void choose_kind(const Topology* written, const Partition* partition);
  [[nodiscard]] selection::Pool pool() const;
  /// Null where it is not modelled.
  [[nodiscard]] const selection::Selector* selector() const;
  [[nodiscard]] SizeRange allowed_sizes() const;
  [[nodiscard]] std::string refusal(JobShape job) const;

  const Cluster* cluster_;
  NodeSet nodes_;
  SizeRange limits_;
  TopologyKind kind_ = TopologyKind::flat;
  std::string_view why_ignored_;
  std::string_view why_not_modelled_;
  const ResolvedTopology* topology_ = nullptr;
  bool is_exclusive_ = false;
  /// Made on first use: many callers ask only for the kind or the limits.
  mutable std::shared_ptr<const selection::Selector> selector_;
};

}  // namespace slurmtopo
