#include <algorithm>
#include <set>

#include "model/gpu/node_gres.hpp"
#include "model/jobs/placement.hpp"
#include "model/releases/scheduling.hpp"
#include "model/topology/resolved.hpp"
#include "tools/diff/jobs/probes.hpp"

namespace slurmtopo::plan {
namespace {

using jobs::Count;
using jobs::JobRequest;

/// How many of the jobs that count nodes alone say are lost get a closer look.
constexpr int most_candidates = 4;

/// A partition's topology in one config.
class Layout {
 public:
  Layout(const Cluster& cluster, const jobs::PartitionRules& rules, const NodeSet& nodes)
      : placement(cluster, *rules.partition, rules.nodes - nodes), topology_(rules.topology) {}

  /// 0 without blocks.
  [[nodiscard]] std::uint32_t base_size() const {
    return placement.kind() == TopologyKind::block && topology_ != nullptr ? topology_->base_size
                                                                           : 0;
  }

  [[nodiscard]] Count usable_nodes(std::uint32_t segment) const {
    return base_size() > 0 ? placement.usable_nodes(segment) : placement.nodes().size();
  }

  /// The nodes by block or by fabric.
  [[nodiscard]] std::vector<UnitNodes> parts() const {
    if (topology_ == nullptr) return {{0, placement.nodes()}};
    return (base_size() > 0 ? topology_->racks : topology_->fabrics).divide(placement.nodes());
  }

  /// The fewest nodes of a job that may have a node in each of two parts.
  [[nodiscard]] Count least_job_across(std::uint32_t one, std::uint32_t other) const {
    if (one == other) return 2;
    if (base_size() == 0) return jobs::no_limit;
    Count below = 1;
    for (const std::uint32_t level : topology_->levels) {
      if (one / level == other / level) break;
      below = level;
    }
    return (below * base_size()) + 1;
  }

  Placement placement;

 private:
  const ResolvedTopology* topology_;
};

class SizeProbe {
 public:
  explicit SizeProbe(const ProbedPartition& partition)
      : partition_(&partition),
        prober_(partition.prober),
        old_(prober_->old(), *partition.old, partition.old_nodes),
        now_(prober_->now(), *partition.now, partition.new_nodes),
        base_(partition.base) {}

  void run() {
    if (old_.base_size() > 0 || now_.base_size() > 0) {
      probe_block_sizes();
      probe_segments();
    }
    keep(prober_->first_lost_size(base_));
    probe_totals();
    probe_sorts();
    if (!has_found_) probe_named_nodes();
  }

 private:
  bool keep(const std::optional<JobRequest>& job) {
    const bool is_lost = prober_->keep(job);
    has_found_ |= is_lost;
    return is_lost;
  }

  [[nodiscard]] JobRequest of_size(Count nodes, Count segment = 0) const {
    JobRequest job = base_;
    set_nodes(job, nodes);
    job.segment = segment;
    return job;
  }

  void probe_block_sizes() {
    const SizeRanges failing = now_.placement.sizes().impossible;
    int tries = most_candidates;
    for (const SizeRange started : old_.placement.sizes().possible) {
      const auto gap = std::ranges::lower_bound(failing, started.first, {}, &SizeRange::last);
      if (gap == failing.end() || gap->first > started.last) continue;
      if (keep(of_size(std::max(started.first, gap->first))) || --tries == 0) return;
    }
  }

  void probe_segments() {
    constexpr std::uint32_t largest_rack = 72;
    if (!prober_->old().release.has(behaviour::segment_option)) return;
    const std::uint32_t base = now_.base_size() > 0 ? now_.base_size() : old_.base_size();
    std::set<std::pair<Count, Count>> shapes{{3, 2}, {base + 1, base + 1}, {2 * base, 2 * base}};
    for (std::uint32_t segment = 2; segment <= std::min(base, largest_rack); ++segment) {
      const Count nodes = ((now_.usable_nodes(segment) / segment) + 1) * segment;
      if (nodes <= old_.usable_nodes(segment)) shapes.emplace(nodes, segment);
    }
    for (const auto& [nodes, segment] : shapes) {
      const JobRequest job = of_size(nodes, segment);
      if (!prober_->is_lost(of_size(nodes)) && keep(job)) return;
    }
  }

  void probe_totals() {
    const Cluster& cluster = prober_->old();
    JobRequest job = base_;
    const Count first = job.nodes ? job.nodes->least : 1;
    job.nodes.reset();
    keep(prober_->first_lost(
        job, [](JobRequest& each, Count tasks) { each.tasks = tasks; }, partition_->old->cpus,
        first));
    Count gpus = 0;
    const auto& gres = cluster.derived<NodeGres>();
    for (const NodeId node : partition_->old_nodes) {
      gpus += static_cast<std::uint16_t>(count_of(gres.of(cluster.kind_of(node)), "gpu"));
    }
    keep(prober_->first_lost(
        job, [](JobRequest& each, Count count) { each.gpus = {{"gpu", "", count}}; }, gpus, first));
  }

  /// Jobs for the nodes with one feature or GRES, where they are lost sooner than others.
  void probe_sorts() {
    constexpr std::size_t most_sorts = 8;
    const Cluster& cluster = prober_->old();
    std::set<std::string_view> features;
    std::set<std::pair<std::string_view, std::string_view>> gres_types;
    for (const NodeSample& sample : partition_->samples.nodes) {
      if (features.size() + gres_types.size() >= most_sorts) break;
      const NodeKind& kind = cluster.kind_of(sample.node);
      features.insert(kind.features.begin(), kind.features.end());
      for (const Gres& gres : cluster.derived<NodeGres>().of(kind)) {
        gres_types.emplace(gres.name, gres.type);
      }
    }
    const auto probe = [this](const JobRequest& sort) {
      const auto job = prober_->first_lost_size(sort);
      if (job && job->nodes && !prober_->is_lost(of_size(job->nodes->least))) keep(job);
    };
    for (const std::string_view feature : features) {
      if (const auto job = with_feature(base_, feature)) probe(*job);
    }
    for (const auto& [name, type] : gres_types) {
      JobRequest job = base_;
      job.gres = {{std::string(name), std::string(type)}};
      probe(job);
    }
  }

  /// Where every size still fits, a job may yet name a node that is gone, or two that are parted.
  void probe_named_nodes() {
    constexpr std::uint32_t nowhere = ~std::uint32_t{};
    std::vector<std::pair<NodeId, std::uint32_t>> new_parts;
    for (const auto& [part, nodes] : now_.parts()) {
      for (const NodeId node : nodes) new_parts.emplace_back(node, part);
    }
    std::ranges::sort(new_parts);
    struct Place {
      NodeId node = 0;
      std::uint32_t old = 0;
      std::uint32_t now = 0;
    };
    std::optional<Place> last;
    int tries = most_candidates;
    for (const auto& [part, nodes] : old_.parts()) {
      for (const NodeId node : nodes) {
        const NodeId twin = partition_->fates->twin_of(node).value_or(nowhere);
        const auto found = std::ranges::lower_bound(new_parts, std::pair(twin, 0U));
        std::optional<JobRequest> job;
        if (found == new_parts.end() || found->first != twin) {
          job = partition_->on({node});
        } else if (const auto other = std::exchange(last, Place{node, part, found->second})) {
          const Count size = old_.least_job_across(other->old, part);
          if (size >= now_.least_job_across(other->now, found->second)) continue;
          job = partition_->on({other->node, node});
          set_nodes(*job, std::max(size, job->nodes ? job->nodes->least : 0));
        }
        if (job && (keep(job) || --tries == 0)) return;
      }
    }
  }

  const ProbedPartition* partition_;
  Prober* prober_;
  Layout old_;
  Layout now_;
  JobRequest base_;
  bool has_found_ = false;
};

}  // namespace

void probe_sizes(const ProbedPartition& partition) { SizeProbe(partition).run(); }

}  // namespace slurmtopo::plan
