#include <algorithm>
#include <unordered_set>

#include "model/cluster/weights.hpp"
#include "model/jobs/selection/selector.hpp"

namespace slurmtopo::selection {
namespace {

std::vector<UnitNodes> in_first_block_only(const std::vector<UnitNodes>& racks) {
  std::vector<UnitNodes> distinct;
  std::unordered_set<NodeId> seen;
  for (const auto& [unit, nodes] : racks) {
    NodeSet own;
    for (const NodeId node : nodes) {
      if (seen.insert(node).second) own.add(node);
    }
    if (!own.empty()) distinct.push_back({unit, std::move(own)});
  }
  return distinct;
}

bool holds(const SizeRanges& ranges, std::uint32_t size) {
  const auto range = std::ranges::lower_bound(ranges, size, {}, &SizeRange::last);
  return range != ranges.end() && range->first <= size;
}

/// Slurm counts a node that is in two blocks twice when it looks for room, and can take it only
/// once. So a verdict stands if it is the same for either count, or if the job lies in one block.
/// See `eval_nodes_block` in plugins/topology/block/eval_nodes_block.c.
class OverlapSelector final : public Selector {
 public:
  OverlapSelector(const Pool& pool, const std::vector<UnitNodes>& racks)
      : base_size_(pool.topology->base_size),
        once_(selector_of_racks(pool, in_first_block_only(racks))),
        twice_(selector_of_racks(pool, racks)) {}

  [[nodiscard]] Fit place(JobShape job) const override {
    Fit generous = twice_->place(job);
    if (job.segment == 0 && job.nodes <= base_size_) return generous;
    Fit strict = once_->place(job);
    if (strict.outcome == generous.outcome) return strict;
    return {.reason = "it depends on nodes that are in two blocks, which 'slurmtopo lint' names"};
  }

  [[nodiscard]] JobSizes sizes(SizeRange range) const override {
    const JobSizes strict = once_->sizes(range);
    const JobSizes generous = twice_->sizes(range);
    JobSizes sizes;
    for (std::uint32_t size = range.first; size <= range.last; ++size) {
      const auto agree = [&](SizeRanges JobSizes::* list) {
        return holds(generous.*list, size) && (size <= base_size_ || holds(strict.*list, size));
      };
      Outcome outcome = agree(&JobSizes::possible) ? Outcome::starts : Outcome::unknown;
      if (agree(&JobSizes::impossible)) outcome = Outcome::cannot_start;
      append(sizes.with(outcome), {size, size});
    }
    return sizes;
  }

  [[nodiscard]] std::uint32_t largest(SizeRange range, std::uint32_t segment) const override {
    if (segment > 0) return once_->largest(range, segment);
    const SizeRanges possible = sizes(range).possible;
    return possible.empty() ? 0 : possible.back().last;
  }

 private:
  std::uint32_t base_size_;
  std::unique_ptr<Selector> once_;
  std::unique_ptr<Selector> twice_;
};

}  // namespace

std::unique_ptr<Selector> block_selector(const Pool& pool) {
  const UnitIndex& racks = pool.topology->racks;
  std::uint32_t listed = 0;
  for (const UnitRow row : racks.count(pool.nodes)) listed += row.count * row.nodes;
  if (listed > (pool.nodes & pool.topology->covered).size())
    return std::make_unique<OverlapSelector>(pool, racks.divide(pool.nodes));
  if (weigh_the_same(*pool.cluster, pool.nodes)) return selector_of_racks(pool);
  return selector_of_racks(pool, racks.divide(pool.nodes));
}

}  // namespace slurmtopo::selection
