#include "tools/why/blockers.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "model/jobs/scheduler.hpp"
#include "model/topology/resolved.hpp"

namespace slurmtopo::why {
namespace {

using Places = std::vector<std::size_t>;

/// A question to the model takes a step for each node and each allocation. This many take a second
/// or two.
constexpr std::size_t most_steps = 4'000'000;
constexpr std::size_t most_questions = 2'000;

class BlockerSearch {
 public:
  BlockerSearch(const jobs::JobRequest& request, const Occupancy& occupancy, const Cluster& cluster)
      : request_(&request),
        occupancy_(&occupancy),
        cluster_(&cluster),
        questions_left_(std::min(most_steps / (cluster.node_count() + occupancy.holders.size() + 1),
                                 most_questions)) {}

  Blockers run(const jobs::Explanation& now) {
    Places all(occupancy_->holders.size());
    std::iota(all.begin(), all.end(), 0);
    const jobs::Scheduler scheduler(*cluster_, occupancy_->state(all));
    const jobs::Explanation emptied = scheduler.explain(*request_);
    if (!emptied.answer.starts_as_asked()) return {};
    choose_candidates(usable_in(emptied), usable_in(now), *emptied.answer.partition);
    // Slurm's search is not the better for every node that it gains.
    best_ = starts_without(candidates_) ? candidates_ : all;
    for (const Places& order : {by_rack(emptied), by_node(wanted_, {}), candidates_}) {
      if (best_.size() > 1 && (questions_left_ > 0 || best_.size() == candidates_.size()))
        improve(order);
    }
    while (best_.size() > 1 && try_all_of_size(best_.size() - 1)) {
    }
    const bool are_fewest = best_.size() == 1 || questions_left_ > 0;
    // As many others may end sooner.
    try_all_of_size(best_.size());
    std::ranges::sort(best_);
    return {best_, are_fewest};
  }

 private:
  static NodeSet usable_in(const jobs::Explanation& explanation) {
    NodeSetUnion nodes;
    for (const jobs::PartitionTrace& trace : explanation.partitions) {
      for (const jobs::UsableNodes& usable : trace.usable) nodes.add(usable.nodes);
    }
    return nodes.result();
  }

  bool starts_without(Places ended) {
    questions_left_ -= std::min<std::size_t>(questions_left_, 1);
    std::ranges::sort(ended);
    return jobs::Scheduler(*cluster_, occupancy_->state(ended)).ask(*request_).starts_as_asked();
  }

  void choose_candidates(const NodeSet& usable, const NodeSet& usable_now,
                         const Partition& partition) {
    if (const Topology* topology = cluster_->topology_of(partition))
      topology_ = &resolve(*cluster_, *topology);
    wanted_ = usable;
    free_ = usable_now;
    jobs_on_.resize(cluster_->node_count());
    for (std::size_t place = 0; place < occupancy_->holders.size(); ++place) {
      const Occupancy::Holder& holder = occupancy_->holders[place];
      const NodeSet nodes = holder.nodes & usable;
      for (const NodeId node : nodes) jobs_on_[node].push_back(place);
      const bool has_license = std::ranges::any_of(holder.licenses, [this](const LiveCount& held) {
        return std::ranges::count(request_->licenses, held.name, &jobs::CountedName::name) > 0;
      });
      const bool is_by_block = request_->exclusive == jobs::Exclusive::topology ||
                               holder.job->sharing == LiveJob::Sharing::topology;
      if (!nodes.empty() || has_license || is_by_block) candidates_.push_back(place);
    }
  }

  /// The jobs that must end for the node to be idle, each counted in part if it frees others too.
  [[nodiscard]] double cost_of(NodeId node) const {
    double cost = 0;
    for (const std::size_t place : jobs_on_[node])
      cost += 1.0 / occupancy_->holders[place].nodes.size();
    return cost;
  }

  /// Adds the jobs of the nodes that are cheapest to free first, and those that have room last.
  [[nodiscard]] Places by_node(const NodeSet& nodes, Places order) const {
    std::vector<std::tuple<bool, double, std::size_t, NodeId>> ranked;
    for (const NodeId node : nodes) {
      if (!jobs_on_[node].empty())
        ranked.emplace_back(free_.contains(node), cost_of(node), jobs_on_[node].back(), node);
    }
    std::ranges::sort(ranked);
    for (const auto& [has_room, cost, last, node] : ranked)
      order.insert(order.end(), jobs_on_[node].begin(), jobs_on_[node].end());
    return order;
  }

  /// The same, a block or switch at a time.
  [[nodiscard]] Places by_rack(const jobs::Explanation& emptied) const {
    if (topology_ == nullptr) return {};
    const std::size_t together = request_->segment > 0 ? request_->segment : emptied.nodes.size();
    std::vector<std::pair<double, NodeSet>> racks;
    for (UnitNodes& rack : topology_->racks.divide(wanted_)) {
      std::vector<double> costs;
      for (const NodeId node : rack.nodes)
        costs.push_back(free_.contains(node) ? 0 : cost_of(node));
      std::ranges::sort(costs);
      costs.resize(
          std::min<std::size_t>(together, std::max(rack.nodes.size(), topology_->base_size)),
          cluster_->node_count());
      racks.emplace_back(std::reduce(costs.begin(), costs.end()), std::move(rack.nodes));
    }
    std::ranges::sort(racks);
    Places order;
    for (const auto& [cost, nodes] : racks) order = by_node(nodes - free_, std::move(order));
    return order;
  }

  /// Takes the shortest start of the order that does, and then leaves out what is not needed.
  void improve(const Places& repeating) {
    if (repeating.empty()) return;
    Places order;
    std::vector<bool> is_listed(occupancy_->holders.size());
    for (const Places* places : {&repeating, &std::as_const(best_)}) {
      for (const std::size_t place : *places) {
        if (!is_listed[place]) order.push_back(place);
        is_listed[place] = true;
      }
    }
    const auto first = [&order](std::size_t count) {
      return Places(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(count));
    };
    std::size_t too_few = 0;
    std::size_t enough = 1;
    while (!starts_without(first(enough))) {
      if (enough == order.size()) return;
      too_few = std::exchange(enough, std::min(2 * enough, order.size()));
    }
    while (enough - too_few > 1) {
      const std::size_t middle = std::midpoint(too_few, enough);
      (starts_without(first(middle)) ? enough : too_few) = middle;
    }
    Places found = pruned(first(enough));
    if (found.size() < best_.size()) best_ = std::move(found);
  }

  Places pruned(Places ended) {
    for (std::size_t step = (ended.size() + 1) / 2; step > 0;
         step = step > 1 ? (step + 1) / 2 : 0) {
      for (std::size_t at = 0; at < ended.size() && step < ended.size() && questions_left_ > 0;) {
        Places fewer = ended;
        fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(at),
                    fewer.begin() + static_cast<std::ptrdiff_t>(std::min(at + step, fewer.size())));
        if (starts_without(fewer)) {
          ended = std::move(fewer);
        } else {
          at += step;
        }
      }
    }
    return ended;
  }

  /// Those sets first whose last job ends first. It does not begin what it cannot finish.
  bool try_all_of_size(std::size_t size) {
    std::size_t sets = 1;
    for (std::size_t count = 0;
         count < size && count + size < candidates_.size() && sets < questions_left_; ++count) {
      sets = sets * (candidates_.size() - count) / (count + 1);
    }
    if (sets >= questions_left_ || size > candidates_.size()) questions_left_ = 0;
    std::vector<char> is_chosen(candidates_.size());
    if (questions_left_ > 0) std::fill_n(is_chosen.rbegin(), size, 1);
    for (bool has_next = true; has_next && questions_left_ > 0;
         has_next = std::ranges::next_permutation(is_chosen).found) {
      Places ended;
      for (std::size_t at = 0; at < candidates_.size(); ++at) {
        if (is_chosen[candidates_.size() - 1 - at] != 0) ended.push_back(candidates_[at]);
      }
      if (!starts_without(ended)) continue;
      best_ = std::move(ended);
      return true;
    }
    return false;
  }

  const jobs::JobRequest* request_;
  const Occupancy* occupancy_;
  const Cluster* cluster_;
  std::size_t questions_left_;
  const ResolvedTopology* topology_ = nullptr;
  /// The nodes that the job could use, and those of them that have room for it now.
  NodeSet wanted_;
  NodeSet free_;
  std::vector<Places> jobs_on_;
  Places candidates_;
  Places best_;
};

}  // namespace

Blockers find_blockers(const jobs::JobRequest& request, const jobs::Explanation& now,
                       const Occupancy& occupancy, const Cluster& cluster) {
  if (occupancy.holders.empty()) return {};
  return BlockerSearch(request, occupancy, cluster).run(now);
}

}  // namespace slurmtopo::why
