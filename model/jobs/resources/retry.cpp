// Follows `common_topo_choose_nodes` in plugins/topology/common/common_topo.c.

#include "model/jobs/resources/retry.hpp"

#include <algorithm>
#include <map>

#include "model/jobs/resources/handout.hpp"
#include "model/releases/scheduling.hpp"

namespace slurmtopo::jobs {
namespace {

/// One attempt after another, each with fewer nodes.
class Retrier {
 public:
  Retrier(const Bid& bid, const Goal& goal, Candidates candidates)
      : bid_(&bid), goal_(goal), left_(std::move(candidates)) {}

  Choice run(const Order& order, bool names_nodes) {
    Goal goal = goal_;
    const Demand& job = bid_->demand;
    if (job.tasks > 0 && job.tasks_per_node == 0 && goal.most_nodes > job.tasks) {
      goal.most_nodes = std::max(job.tasks, goal.least_nodes);
    }
    for (bool is_first = true;; is_first = false, goal = goal_) {
      Tally tally(*bid_, left_.offers, is_first);
      if (order(goal, left_.stretches, tally)) {
        Choice choice = settle(*bid_, left_.offers, tally.taken(), names_nodes);
        Count nodes = 0;
        for (const Taken& each : tally.taken()) nodes += each.size();
        if (nodes > goal_.most_nodes && !bid_->rules->has(behaviour::job_keeps_surplus_nodes))
          choice.obstacle = {Cause::surplus_nodes, nodes, goal_.most_nodes};
        return choice;
      }
      keep_cuts(tally.taken());
      if (is_first) continue;
      if (!drop_fabric(tally.ruled_out()) && !drop_one_of(tally.taken()) && !drop_smallest())
        return {};
    }
  }

 private:
  /// What an attempt has cut off a node's offer stays cut off.
  void keep_cuts(std::vector<Taken> taken) {
    std::erase_if(taken,
                  [this](const Taken& each) { return each.cpus == left_.offers[each.offer].cpus; });
    if (taken.empty()) return;
    std::ranges::sort(taken, {}, &Taken::nodes);
    std::vector<Stretch> stretches;
    stretches.reserve(left_.stretches.size() + (2 * taken.size()));
    for (Stretch rest : left_.stretches) {
      auto cut = std::ranges::upper_bound(taken, rest.nodes.begin, {},
                                          [](const Taken& each) { return each.nodes.end; });
      for (; cut != taken.end() && cut->nodes.begin < rest.nodes.end && rest.size() > 0; ++cut) {
        const NodeSet::Run run{std::max(cut->nodes.begin, rest.nodes.begin),
                               std::min(cut->nodes.end, rest.nodes.end)};
        if (run.begin > rest.nodes.begin)
          stretches.push_back(rest.with({rest.nodes.begin, run.begin}));
        stretches.emplace_back(rest.with(run)).offer = offer_with(cut->offer, cut->cpus);
        rest.nodes.begin = run.end;
      }
      if (rest.size() > 0) stretches.push_back(rest);
    }
    left_.stretches = std::move(stretches);
  }

  std::uint32_t offer_with(std::uint32_t offer, Count cpus) {
    const auto [known, is_new] = cut_offers_.try_emplace({offer, cpus}, left_.offers.size());
    if (is_new) {
      left_.offers.push_back(left_.offers[offer]);
      left_.offers.back().cpus = cpus;
    }
    return known->second;
  }

  [[nodiscard]] Count worth_of(const Stretch& stretch) const {
    const Offer& offer = left_.offers[stretch.offer];
    if (stretch.is_required) return no_limit;
    if (sets_aside_any_) return offer.worth;
    return offer.cpus + offer.gpus;
  }

  /// Newer releases go on without all the nodes below a top switch that has too little.
  bool drop_fabric(const NodeSet& nodes) {
    return sets_aside_any_ && std::erase_if(left_.stretches, [&nodes](const Stretch& stretch) {
                                return nodes.contains(stretch.nodes.begin);
                              }) > 0;
  }

  /// Under a topology, newer releases drop the smallest node that the attempt took.
  bool drop_one_of(const std::vector<Taken>& taken) {
    constexpr Count most_followed = 64;
    std::vector<Stretch>& stretches = left_.stretches;
    if (!sets_aside_any_ || bid_->partition->topology == nullptr ||
        size_of(stretches) <= goal_.least_nodes || ++followed_ > most_followed) {
      return false;
    }
    NodeSetUnion all;
    for (const Taken& each : taken) all.add(NodeSet(each.nodes));
    const NodeSet nodes = all.result();
    // An attempt takes nodes from the front of a stretch.
    const auto worth = [&](const Stretch& each) {
      return nodes.contains(each.nodes.begin) ? worth_of(each) : no_limit;
    };
    const auto smallest = std::ranges::min_element(stretches, {}, [&](const Stretch& each) {
      return std::pair(worth(each), each.nodes.begin);
    });
    if (worth(*smallest) == no_limit) return false;
    if (++smallest->nodes.begin == smallest->nodes.end) stretches.erase(smallest);
    return true;
  }

  /// Slurm drops one node at a time. Among many that are alike, several at once give the same end.
  bool drop_smallest() {
    const auto worth = [this](const Stretch& stretch) { return worth_of(stretch); };
    std::vector<Stretch>& stretches = left_.stretches;
    const Count spare = size_of(stretches) - goal_.least_nodes;
    if (spare <= 0) return false;
    const Count least = worth_of(*std::ranges::min_element(stretches, {}, worth));
    if (largest_ == 0) {
      for (const Stretch& stretch : stretches) {
        largest_ =
            std::max(largest_, left_.offers[stretch.offer].cpus + left_.offers[stretch.offer].gpus);
      }
    }
    if (least >= (sets_aside_any_ ? no_limit : largest_)) return false;
    // They go in the order of the nodes, which need not be that of the racks.
    std::vector<Stretch*> smallest;
    Count alike = 0;
    for (Stretch& stretch : stretches) {
      if (worth_of(stretch) != least) continue;
      smallest.push_back(&stretch);
      alike += stretch.size();
    }
    std::ranges::sort(smallest, {}, &Stretch::nodes);
    const bool drops_all = !bid_->rules->has(behaviour::search_sets_aside_one_node);
    Count count =
        std::min(spare, drops_all ? alike : std::max<Count>(std::min(alike, spare) / 8, 1));
    for (Stretch* stretch : smallest) {
      const Count dropped = std::min(count, stretch->size());
      stretch->nodes.begin += static_cast<NodeId>(dropped);
      count -= dropped;
    }
    std::erase_if(stretches, [](const Stretch& stretch) { return stretch.size() == 0; });
    return true;
  }

  const Bid* bid_;
  Goal goal_;
  Candidates left_;
  bool sets_aside_any_ = bid_->rules->has(behaviour::search_sets_aside_any_node);
  Count largest_ = 0;
  Count followed_ = 0;
  std::map<std::pair<std::uint32_t, Count>, std::uint32_t> cut_offers_;
};

}  // namespace

NodeSet Candidates::nodes() const {
  NodeSet all;
  for (const Stretch& stretch : stretches) all.add(stretch.nodes);
  return all;
}

Choice retry(const Bid& bid, const Goal& goal, Candidates candidates, const Order& order,
             bool names_nodes) {
  return Retrier(bid, goal, std::move(candidates)).run(order, names_nodes);
}

Choice settle(const Bid& bid, std::span<const Offer> offers, std::vector<Taken>& taken,
              bool names_nodes) {
  std::erase_if(taken, [](const Taken& each) { return each.cpus == 0; });
  Choice choice{.is_found = true};
  if (bid.purpose == Bid::Purpose::start) choice.obstacle = hand_out(bid, offers, taken);
  if (!names_nodes) return choice;
  std::vector<NodeSet::Run> runs(taken.size());
  std::ranges::transform(taken, runs.begin(), &Taken::nodes);
  choice.nodes = NodeSet(std::move(runs));
  return choice;
}

Obstacle shortage_of(const Bid& bid, const Goal& goal, std::span<const Offer> offers,
                     std::span<const Stretch> stretches) {
  std::vector<std::pair<const Offer*, Count>> counts;
  for (const Stretch& stretch : stretches) {
    if (counts.empty() || counts.back().first != &offers[stretch.offer])
      counts.emplace_back(&offers[stretch.offer], 0);
    counts.back().second += stretch.size();
  }
  const Count total = size_of(stretches);
  if (total < goal.least_nodes) return {Cause::too_few_nodes, goal.least_nodes, total};
  const auto best_sum = [&](const auto& amount) {
    const auto of_each = [&](const auto& each) { return amount(*each.first); };
    if (goal.most_nodes < total) std::ranges::sort(counts, std::greater{}, of_each);
    Count sum = 0;
    Count room = goal.most_nodes;
    for (const auto& [offer, nodes] : counts) {
      sum += std::min(nodes, room) * amount(*offer);
      room -= std::min(nodes, room);
    }
    return sum;
  };
  for (std::size_t index = 0; index < bid.demand.gres.size(); ++index) {
    const GresDemand& gres = bid.demand.gres[index];
    const Count sum =
        gres.per_job > 0 ? best_sum([index](const Offer& offer) { return offer.gres[index]; }) : 0;
    if (sum < gres.per_job) return {Cause::too_few_gres, gres.per_job, sum, gres.name, gres.type};
  }
  // A node that is cut down to what the job lacks is never left with less than the job's least.
  const Count least = std::max(bid.demand.cpus_per_node, bid.gres_cpus_per_node);
  if (best_sum([least](const Offer& offer) { return std::max(offer.cpus, least); }) >= goal.cpus)
    return {};
  return {.cause = Cause::too_few_cpus,
          .asked = goal.cpus,
          .limit = best_sum([](const Offer& offer) { return offer.cpus; }),
          .asked_at = bid.demand.cpus_span};
}

}  // namespace slurmtopo::jobs
