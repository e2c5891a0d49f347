// Follows `_eval_nodes_topo` in plugins/topology/tree/eval_nodes_tree.c and `eval_nodes_block` in
// plugins/topology/block/eval_nodes_block.c, for nodes that differ in what they offer.

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "model/jobs/resources/orders.hpp"
#include "model/jobs/selection/block_reach.hpp"
#include "model/releases/scheduling.hpp"

namespace slurmtopo::jobs {
namespace {

using selection::aligned_runs;
using selection::Reach;
using Window = std::span<Stretch>;

/// Takes all that is lighter than the heaviest nodes that the job needs, then the rest of those
/// racks, and then the rack that fits best, again and again.
class RackPicker {
 public:
  /// It may touch `most_groups` aligned runs of `group` racks.
  RackPicker(Window window, Tally& tally, std::uint32_t group, std::size_t most_groups)
      : window_(window), tally_(&tally), group_(group), most_groups_(most_groups) {}

  bool run() {
    for (Stretch& stretch : window_) {
      if (stretch.is_required) use_up(stretch);
    }
    if (groups_.size() > most_groups_) return false;
    if (tally_->is_done()) return tally_->is_met();
    tally_->match_shares();
    if (!find_heaviest()) {
      if (is_tree_) tally_->rule_out(window_);
      return false;
    }
    for (Stretch& stretch : window_) {
      if (stretch.rank < heaviest_ && stretch.size() > 0 && tally_->take_all(stretch))
        use_up(stretch);
    }
    if (tally_->is_done()) return tally_->is_met();
    if (groups_.size() > most_groups_) return false;
    for (const Window rack : aligned_runs(window_, 1)) {
      if (racks_.contains(rack.front().unit)) {
        take_rack(rack);
      } else {
        add_waiting(rack);
      }
    }
    while (!tally_->is_done() && take_best_rack()) {
    }
    return tally_->is_enough();
  }

  /// The racks that it has begun.
  [[nodiscard]] const std::set<std::uint32_t>& racks() const { return racks_; }

 private:
  struct Rack {
    Window stretches;
    Count nodes = 0;
  };

  void use_up(Stretch& stretch) {
    racks_.insert(stretch.unit);
    groups_.insert(stretch.unit / group_);
    stretch.nodes.begin = stretch.nodes.end;
  }

  bool find_heaviest() {
    std::vector<const Stretch*> by_rank(window_.size());
    std::ranges::transform(window_, by_rank.begin(), [](const Stretch& each) { return &each; });
    if (!std::ranges::is_sorted(window_, {}, &Stretch::rank))
      std::ranges::sort(by_rank, {}, &Stretch::rank);
    Supply supply;
    for (auto next = by_rank.begin(); next != by_rank.end();) {
      heaviest_ = (*next)->rank;
      for (; next != by_rank.end() && (*next)->rank == heaviest_; ++next)
        tally_->add(**next, supply);
      if (supply.nodes >= tally_->nodes_lacking() && tally_->suffices(supply)) break;
    }
    return tally_->suffices(supply);
  }

  void add_waiting(Window rack) {
    Supply supply;
    for (const Stretch& stretch : rack) {
      if (stretch.rank <= heaviest_) tally_->add(stretch, supply);
    }
    if (supply.nodes == 0) return;
    waiting_.push_back({rack, supply.nodes});
    nodes_of_group_[rack.front().unit / group_] += supply.nodes;
  }

  void take_rack(Window rack) {
    for (Stretch& stretch : rack) {
      if (stretch.rank <= heaviest_) tally_->take_from(stretch);
    }
  }

  bool take_best_rack() {
    // Lower is better: the least that holds what is lacking, and else the most.
    const auto fit = [this](Count nodes) {
      return nodes >= tally_->nodes_lacking() ? nodes : no_limit - nodes;
    };
    const auto order = [&](const Rack& rack) {
      const std::uint32_t unit = rack.stretches.front().unit;
      if (most_groups_ == SIZE_MAX)
        return std::tuple(false, Count{0}, fit(rack.nodes), is_tree_ ? unit : ~unit);
      return std::tuple(!groups_.contains(unit / group_), fit(nodes_of_group_[unit / group_]),
                        fit(rack.nodes), ~unit);
    };
    const auto best = std::ranges::min_element(waiting_, {}, order);
    if (best == waiting_.end()) return false;
    racks_.insert(best->stretches.front().unit);
    groups_.insert(best->stretches.front().unit / group_);
    if (groups_.size() > most_groups_) return false;
    take_rack(best->stretches);
    *best = waiting_.back();
    waiting_.pop_back();
    return true;
  }

  Window window_;
  Tally* tally_;
  std::uint32_t group_;
  std::size_t most_groups_;
  bool is_tree_ = group_ == UINT32_MAX;
  std::uint64_t heaviest_ = 0;
  std::set<std::uint32_t> racks_;
  std::set<std::uint32_t> groups_;
  std::vector<Rack> waiting_;
  std::map<std::uint32_t, Count> nodes_of_group_;
};

/// The one with the required nodes; else, of those with the nodes and CPUs, the lightest and
/// smallest.
Window best_window(Window all, const Reach& reach, const Tally& tally) {
  Window best;
  std::pair<std::uint64_t, Count> best_order;
  for (const Window window : aligned_runs(all, reach.window)) {
    if (std::ranges::any_of(window, &Stretch::is_required)) return window;
    std::pair<std::uint64_t, Count> order{UINT64_MAX, 0};
    Count cpus = 0;
    for (const Stretch& stretch : window) {
      order = {std::min(order.first, stretch.rank), order.second + stretch.size()};
      cpus += stretch.size() * tally.offer(stretch).cpus;
    }
    if (cpus < tally.cpus_lacking() || (!best.empty() && order > best_order)) continue;
    if (!tally.has_nodes_enough(nodes_within_reach(window, reach))) continue;
    best = window;
    best_order = order;
  }
  return best;
}

/// The one with the required nodes. Else, of those with the nodes and CPUs, a later one wins unless
/// it is lower or heavier. Slurm does not count their GRES.
std::optional<std::uint32_t> best_fabric(const ResolvedTopology& topology, const Fabrics& fabrics,
                                         std::span<const Stretch> stretches, const Tally& tally) {
  struct Total {
    Supply supply;
    std::uint64_t rank = UINT64_MAX;
  };
  std::map<std::uint32_t, Total> totals;
  for (const Stretch& stretch : stretches) {
    const auto fabric = fabrics.find(stretch.unit);
    if (fabric == fabrics.end()) continue;
    if (stretch.is_required) return fabric->second;
    auto& [supply, rank] = totals[fabric->second];
    supply.nodes += stretch.size();
    supply.cpus += stretch.size() * tally.offer(stretch).cpus;
    rank = std::min(rank, stretch.rank);
  }
  const auto level_of = [&topology](std::uint32_t top) {
    return top < topology.units.size() ? topology.units[top].level : 0;
  };
  std::optional<std::uint32_t> best;
  for (const auto& [top, total] : totals) {
    if (!tally.has_nodes_enough(total.supply.nodes) || total.supply.cpus < tally.cpus_lacking())
      continue;
    if (!best || (level_of(top) >= level_of(*best) && total.rank <= totals[*best].rank)) best = top;
  }
  return best;
}

bool take_segments(const Bid& bid, const Goal& goal, std::vector<Stretch> stretches, Tally& tally) {
  const Count count = segment_count(bid, goal);
  const Reach reach(*bid.partition->topology, static_cast<std::uint32_t>(goal.least_nodes / count));
  for (Count segment = 0; segment < count; ++segment) {
    begin_segment(bid, goal, tally);
    if (!tally.take_required(stretches)) return false;
    const Window window = best_window(stretches, reach, tally);
    if (window.empty() || std::ranges::count(window, true, &Stretch::is_required) <
                              std::ranges::count(stretches, true, &Stretch::is_required)) {
      return false;
    }
    RackPicker picker(window, tally, reach.group,
                      reach.limits_groups() ? reach.most_groups : SIZE_MAX);
    if (!picker.run()) return false;
    std::erase_if(stretches, [&](const Stretch& stretch) {
      return stretch.size() == 0 ||
             (bid.demand.request->spreads_segments && picker.racks().contains(stretch.unit));
    });
  }
  return true;
}

bool has_segments(const Bid& bid, const Goal& goal) {
  const Count size = bid.demand.request->segment;
  return size > 0 && size <= goal.least_nodes;
}

}  // namespace

Count nodes_within_reach(std::span<const Stretch> window, const Reach& reach) {
  if (!reach.limits_groups()) return size_of(window);
  std::vector<Count> groups;
  for (const auto group : aligned_runs(window, reach.group)) groups.push_back(size_of(group));
  std::ranges::sort(groups, std::greater{});
  groups.resize(reach.most_groups);
  return std::reduce(groups.begin(), groups.end());
}

Count segment_count(const Bid& bid, const Goal& goal) {
  return has_segments(bid, goal) ? goal.least_nodes / bid.demand.request->segment : 1;
}

void begin_segment(const Bid& bid, const Goal& goal, Tally& tally) {
  const Count count = segment_count(bid, goal);
  Goal own{goal.least_nodes / count, goal.most_nodes / count, goal.wanted_nodes / count,
           goal.cpus / count};
  // Earlier, a segment counts the nodes that the whole job could do without.
  if (!bid.rules->has(behaviour::segments_share_node_range))
    own.wanted_nodes +=
        (goal.wanted_nodes - goal.least_nodes) - (own.wanted_nodes - own.least_nodes);
  tally.begin(own, true);
  if (has_segments(bid, goal)) tally.stop_trimming();
}

bool take_leaves(const ResolvedTopology& topology, const Fabrics& fabrics, const Goal& goal,
                 std::vector<Stretch> stretches, Tally& tally) {
  tally.begin(goal, false);
  if (!tally.take_required(stretches)) return false;
  const auto top = best_fabric(topology, fabrics, stretches, tally);
  if (!top) return false;
  std::erase_if(stretches, [&](const Stretch& stretch) {
    const auto fabric = fabrics.find(stretch.unit);
    return fabric == fabrics.end() || fabric->second != *top;
  });
  return RackPicker(stretches, tally, UINT32_MAX, SIZE_MAX).run();
}

bool take_blocks(const Bid& bid, const Goal& goal, std::vector<Stretch> stretches, Tally& tally) {
  const JobRequest& job = *bid.demand.request;
  const Count count = segment_count(bid, goal);
  if (count > 1 && std::ranges::any_of(stretches, &Stretch::is_required)) {
    if (!bid.rules->has(behaviour::segments_take_nodelist)) return false;
    std::erase_if(stretches, [](const Stretch& stretch) { return !stretch.is_required; });
    for (Stretch& stretch : stretches) stretch.is_required = false;
  }
  if (!job.consolidates_segments || !has_segments(bid, goal)) {
    return take_segments(bid, goal, std::move(stretches), tally);
  }
  const ResolvedTopology& topology = *bid.partition->topology;
  const Count base = topology.base_size;
  const Count nodes =
      job.spreads_segments ? divide_up(job.segment, base) * base * count : goal.least_nodes;
  const Tally before = tally;
  for (const Window aggregate :
       aligned_runs(Window(stretches), Reach(topology, static_cast<std::uint32_t>(nodes)).window)) {
    tally = before;
    if (take_segments(bid, goal, {aggregate.begin(), aggregate.end()}, tally)) return true;
  }
  return false;
}

}  // namespace slurmtopo::jobs
