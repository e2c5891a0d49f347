// Follows `common_topo_choose_nodes` in plugins/topology/common/common_topo.c.

#include "model/jobs/resources/search.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "model/jobs/resources/handout.hpp"
#include "model/jobs/resources/orders.hpp"
#include "model/jobs/selection/block_reach.hpp"
#include "model/jobs/selection/selector.hpp"
#include "model/releases/scheduling.hpp"

namespace slurmtopo::jobs {
namespace {

using Order = std::function<bool(const Goal&, std::vector<Stretch>, Tally&)>;

Count size_of(std::span<const Stretch> stretches) {
  Count size = 0;
  for (const Stretch& stretch : stretches) size += stretch.size();
  return size;
}

Choice finish(const Bid& bid, std::span<const Offer> offers, std::vector<Taken>& taken,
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
      if (order(goal, left_.stretches, tally))
        return finish(*bid_, left_.offers, tally.taken(), names_nodes);
      keep_cuts(tally.taken());
      if (!is_first && !drop_smallest()) return {};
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
    for (Stretch rest : left_.stretches) {
      auto cut = std::ranges::upper_bound(taken, rest.nodes.begin, {},
                                          [](const Taken& each) { return each.nodes.end; });
      for (; cut != taken.end() && cut->nodes.begin < rest.nodes.end && rest.size() > 0; ++cut) {
        const NodeSet::Run run{std::max(cut->nodes.begin, rest.nodes.begin),
                               std::min(cut->nodes.end, rest.nodes.end)};
        if (run.begin > rest.nodes.begin)
          stretches.push_back(
              {{rest.nodes.begin, run.begin}, rest.offer, rest.unit, rest.is_required});
        stretches.push_back({run, offer_with(cut->offer, cut->cpus), rest.unit, rest.is_required});
        rest.nodes.begin = run.end;
      }
      if (rest.size() > 0) stretches.push_back(rest);
    }
    left_.stretches = std::move(stretches);
  }

  std::uint32_t offer_with(std::uint32_t offer, Count cpus) {
    const auto [known, is_new] = cut_offers_.try_emplace({offer, cpus}, left_.offers.size());
    if (is_new) {
      left_.offers.push_back(Offer(left_.offers[offer]));
      left_.offers.back().cpus = cpus;
    }
    return known->second;
  }

  [[nodiscard]] Count worth_of(const Stretch& stretch) const {
    const Offer& offer = left_.offers[stretch.offer];
    if (stretch.is_required) return no_limit;
    if (bid_->rules->has(behaviour::search_sets_aside_any_node)) return offer.worth;
    return offer.cpus + offer.gpus;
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
    if (least >= (bid_->rules->has(behaviour::search_sets_aside_any_node) ? no_limit : largest_))
      return false;
    Count alike = 0;
    for (const Stretch& stretch : stretches)
      alike += worth_of(stretch) == least ? stretch.size() : 0;
    const bool drops_all = !bid_->rules->has(behaviour::search_sets_aside_one_node);
    Count count =
        std::min(spare, drops_all ? alike : std::max<Count>(std::min(alike, spare) / 8, 1));
    for (Stretch& stretch : stretches) {
      const Count dropped = worth_of(stretch) == least ? std::min(count, stretch.size()) : 0;
      stretch.nodes.begin += static_cast<NodeId>(dropped);
      count -= dropped;
    }
    std::erase_if(stretches, [](const Stretch& stretch) { return stretch.size() == 0; });
    return true;
  }

  const Bid* bid_;
  Goal goal_;
  Candidates left_;
  Count largest_ = 0;
  std::map<std::pair<std::uint32_t, Count>, std::uint32_t> cut_offers_;
};

/// The candidates in `nodes`, cut at the racks of the topology and in their order.
Candidates by_racks(const Candidates& all, const ResolvedTopology& topology, const NodeSet& nodes) {
  Candidates racked{.offers = all.offers};
  NodeSet seen;
  for (const auto& [unit, members] : topology.racks.divide(nodes)) {
    const NodeSet own = members - seen;
    for (const NodeSet::Run run : own.runs()) {
      seen.add(run);
      auto stretch = std::ranges::upper_bound(all.stretches, run.begin, {},
                                              [](const Stretch& each) { return each.nodes.end; });
      for (; stretch != all.stretches.end() && stretch->nodes.begin < run.end; ++stretch) {
        racked.stretches.push_back(
            {{std::max(run.begin, stretch->nodes.begin), std::min(run.end, stretch->nodes.end)},
             stretch->offer,
             unit,
             stretch->is_required});
      }
    }
  }
  return racked;
}

class Search {
 public:
  Search(const Bid& bid, const Goal& goal, const Candidates& candidates, bool names_nodes)
      : bid_(&bid),
        job_(bid.demand.request),
        goal_(goal),
        candidates_(&candidates),
        topology_(bid.partition->topology),
        names_nodes_(names_nodes) {}

  Choice run() {
    if (goal_.most_nodes == 1 && bid_->rules->has(behaviour::one_node_job_skips_tree))
      return on_one_node();
    if (const Obstacle shortage =
            shortage_of(*bid_, goal_, candidates_->offers, candidates_->stretches))
      return {shortage};
    if (topology_ != nullptr) nodes_ = candidates_->nodes() & topology_->covered;
    const TopologyKind kind = topology_ != nullptr ? topology_->kind() : TopologyKind::flat;
    if (kind == TopologyKind::block && !nodes_.empty()) return in_blocks();
    if (job_->is_spread || bid_->partition->takes_least_loaded)
      return explained(retry(*candidates_, take_least_loaded));
    if (kind == TopologyKind::tree && !job_->is_contiguous) return in_tree();
    return explained(retry(*candidates_, std::bind_front(take_neighbours, std::cref(*bid_))));
  }

 private:
  [[nodiscard]] Choice retry(Candidates candidates, const Order& order) const {
    return Retrier(*bid_, goal_, std::move(candidates)).run(order, names_nodes_);
  }

  [[nodiscard]] Choice explained(Choice choice) const {
    if (!choice.is_found)
      choice.obstacle = {job_->is_contiguous ? Cause::not_contiguous : Cause::search_fails};
    return choice;
  }

  [[nodiscard]] Choice on_one_node() const {
    for (const bool is_first : {true, false}) {
      Tally tally(*bid_, candidates_->offers, is_first);
      if (take_one(goal_, candidates_->stretches, tally))
        return finish(*bid_, candidates_->offers, tally.taken(), names_nodes_);
    }
    const Obstacle shortage =
        shortage_of(*bid_, goal_, candidates_->offers, candidates_->stretches);
    return shortage ? Choice{shortage} : explained({});
  }

  /// Whether the job starts on its least nodes whichever they are, so that only their number
  /// counts.
  [[nodiscard]] bool takes_any_nodes(bool in_segments) const {
    if (goal_.wanted_nodes > goal_.least_nodes || job_->spreads_segments ||
        job_->consolidates_segments ||
        std::ranges::any_of(candidates_->stretches, &Stretch::is_required)) {
      return false;
    }
    const Count segments = in_segments ? segment_count(*bid_, goal_) : 1;
    for (std::uint32_t offer = 0; offer < candidates_->offers.size(); ++offer) {
      Tally tally(*bid_, candidates_->offers, true);
      Stretch nodes{.offer = offer};
      for (Count segment = 0; segment < segments; ++segment) {
        in_segments ? begin_segment(*bid_, goal_, tally) : tally.begin(goal_, true);
        if (segment == 0 || bid_->has_job_gres) tally.match_shares();
        nodes.nodes.end += static_cast<NodeId>(goal_.least_nodes / segments);
        tally.take_from(nodes);
        if (!tally.is_met()) return false;
      }
      if (finish(*bid_, candidates_->offers, tally.taken(), false).obstacle) return false;
    }
    return true;
  }

  /// Nothing where the job does not start.
  [[nodiscard]] std::optional<Choice> by_count(std::uint32_t segment) const {
    const Cluster& cluster = *bid_->rules->cluster;
    const auto selector =
        selection::topology_selector({&cluster, topology_, nodes_, bid_->demand.takes_whole_nodes});
    const JobShape shape{static_cast<std::uint32_t>(goal_.least_nodes), segment};
    const Outcome outcome =
        nodes_.size() < shape.nodes ? Outcome::cannot_start : selector->outcome(shape);
    if (outcome == Outcome::cannot_start) return std::nullopt;
    if (outcome == Outcome::unknown) {
      return Choice{{.cause = Cause::not_modelled,
                     .name = "slurmtopo cannot follow Slurm's search of this topology"}};
    }
    NodeSetUnion nodes;
    if (names_nodes_) {
      for (const slurmtopo::Share& share : selector->place(shape).split) nodes.add(share.nodes);
    }
    return Choice{.is_found = true, .nodes = nodes.result()};
  }

  /// Keeps the shortage of the part of the topology that comes closest.
  void note(Obstacle shortage, Count together) {
    if (!shortage) shortage.cause = Cause::search_fails;
    shortage.together = together;
    if (std::pair(shortage.cause, shortage.limit) > std::pair(closest_.cause, closest_.limit))
      closest_ = shortage;
  }

  [[nodiscard]] bool has_required(std::span<const Stretch> stretches) const {
    const auto count = [](std::span<const Stretch> some) {
      Count nodes = 0;
      for (const Stretch& stretch : some) nodes += stretch.is_required ? stretch.size() : 0;
      return nodes;
    };
    return count(stretches) == count(candidates_->stretches);
  }

  Choice in_tree() {
    const bool is_counted = takes_any_nodes(false);
    if (const auto choice = is_counted && !nodes_.empty() ? by_count(0) : std::nullopt)
      return *choice;
    note({Cause::too_few_nodes, goal_.least_nodes, 0}, goal_.least_nodes);
    for (const UnitNodes& fabric : topology_->fabrics.divide(nodes_)) {
      if (fabric.nodes.size() < goal_.least_nodes) {
        note({Cause::too_few_nodes, goal_.least_nodes, fabric.nodes.size()}, goal_.least_nodes);
        continue;
      }
      Candidates below = by_racks(*candidates_, *topology_, fabric.nodes);
      if (!has_required(below.stretches)) {
        note({Cause::scattered_nodelist}, goal_.least_nodes);
        continue;
      }
      const Obstacle shortage = shortage_of(*bid_, goal_, below.offers, below.stretches);
      if (Choice choice = shortage ? Choice{} : retry(std::move(below), take_leaves);
          choice.is_found)
        return choice;
      note(shortage, goal_.least_nodes);
    }
    return {closest_};
  }

  [[nodiscard]] Obstacle check_segment() const {
    const Count size = job_->segment;
    if (size == 0 || (size > goal_.least_nodes &&
                      bid_->rules->has(behaviour::segment_above_job_size_is_ignored)))
      return {};
    if (size > topology_->base_size && !bid_->rules->has(behaviour::segment_may_exceed_block)) {
      return {Cause::segment_above_block, size, topology_->base_size};
    }
    return goal_.least_nodes % size != 0 ? Obstacle{Cause::segment_size, size, goal_.least_nodes}
                                         : Obstacle{};
  }

  Choice in_blocks() {
    if (const Obstacle obstacle = check_segment()) return {obstacle};
    const Count segments = segment_count(*bid_, goal_);
    const Count size = goal_.least_nodes / segments;
    const bool is_counted = takes_any_nodes(true);
    if (const auto choice = is_counted
                                ? by_count(segments > 1 ? static_cast<std::uint32_t>(size) : 0)
                                : std::nullopt)
      return *choice;
    const Candidates racked = by_racks(*candidates_, *topology_, nodes_);
    if (!has_required(racked.stretches))
      return {{.cause = Cause::scattered_nodelist, .together = size}};
    const selection::Reach reach(*topology_, static_cast<std::uint32_t>(size));
    const Goal one{size,
                   std::min(goal_.most_nodes / segments,
                            reach.limits_groups() ? Count{reach.last_size} : no_limit),
                   size, goal_.cpus / segments};
    Count room = 0;
    for (const auto window : selection::aligned_runs(std::span(racked.stretches), reach.window)) {
      const Count nodes = nodes_within_reach(window, reach);
      room += size_of(window) / size;
      note(nodes < size ? Obstacle{Cause::too_few_nodes, size, nodes}
                        : shortage_of(*bid_, one, racked.offers, window),
           size);
    }
    if (segments > 1 && room < segments)
      return {
          {.cause = Cause::too_few_segments, .asked = segments, .limit = room, .together = size}};
    if (is_counted || closest_.cause != Cause::search_fails) return {closest_};
    Choice choice = retry(racked, std::bind_front(take_blocks, std::cref(*bid_)));
    if (!choice.is_found) choice.obstacle = closest_;
    return choice;
  }

  const Bid* bid_;
  const JobRequest* job_;
  Goal goal_;
  const Candidates* candidates_;
  const ResolvedTopology* topology_;
  bool names_nodes_;
  /// The candidates that are in the topology.
  NodeSet nodes_;
  Obstacle closest_;
};

}  // namespace

NodeSet Candidates::nodes() const {
  NodeSet all;
  for (const Stretch& stretch : stretches) all.add(stretch.nodes);
  return all;
}

Obstacle shortage_of(const Bid& bid, const Goal& goal, std::span<const Offer> offers,
                     std::span<const Stretch> stretches) {
  std::vector<std::pair<const Offer*, Count>> counts;
  for (const Offer& offer : offers) counts.emplace_back(&offer, 0);
  for (const Stretch& stretch : stretches) counts[stretch.offer].second += stretch.size();
  if (const Count nodes = size_of(stretches); nodes < goal.least_nodes)
    return {Cause::too_few_nodes, goal.least_nodes, nodes};
  const auto best_sum = [&](const auto& amount) {
    std::ranges::sort(counts, std::greater{},
                      [&](const auto& each) { return amount(*each.first); });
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

Choice choose_nodes(const Bid& bid, Goal goal, const Candidates& candidates, bool names_nodes) {
  const Demand& job = bid.demand;
  const bool is_one_node =
      goal.most_nodes == 1 && bid.rules->has(behaviour::one_node_job_skips_tree);
  if (job.tasks_per_node > 0 && !is_one_node)
    goal.least_nodes = std::max(goal.least_nodes, divide_up(job.tasks, job.tasks_per_node));
  if (goal.least_nodes > goal.most_nodes)
    return {{Cause::too_many_nodes, goal.least_nodes, goal.most_nodes}};
  return Search(bid, goal, candidates, names_nodes).run();
}

}  // namespace slurmtopo::jobs
