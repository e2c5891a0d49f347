#include "model/jobs/selection/selector.hpp"

#include <map>

namespace slurmtopo::selection {
namespace {

/// Thousands of partitions may have the same nodes. Few are kept, as each may be large.
struct RecentSelectors {
  static constexpr std::size_t most = 32;
  explicit RecentSelectors(const Cluster& /*cluster*/) {}
  mutable std::map<Pool, std::shared_ptr<const Selector>> by_pool;
};

}  // namespace

Outcome Selector::outcome(JobShape job) const {
  const auto [known, is_new] = outcomes_.try_emplace({job.nodes, job.segment}, Outcome::starts);
  if (!is_new || largest({job.nodes, job.nodes}, job.segment) == job.nodes) return known->second;
  const bool is_sure = job.segment == 0 && !sizes({job.nodes, job.nodes}).impossible.empty();
  return known->second = is_sure ? Outcome::cannot_start : place(job).outcome;
}

std::shared_ptr<const Selector> topology_selector(const Pool& pool) {
  auto& recent = pool.cluster->derived<RecentSelectors>().by_pool;
  if (recent.size() > RecentSelectors::most) recent.clear();
  std::shared_ptr<const Selector>& selector = recent[pool];
  if (!selector)
    selector = pool.topology->written->is_tree() ? tree_selector(pool) : block_selector(pool);
  return selector;
}

}  // namespace slurmtopo::selection
