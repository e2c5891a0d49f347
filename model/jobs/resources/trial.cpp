// Follows `select_nodes`, `_get_req_features` and `_pick_best_nodes` in slurmctld/node_scheduler.c.

#include "model/jobs/resources/trial.hpp"

#include <algorithm>
#include <map>

#include "model/cluster/feature_index.hpp"
#include "model/cluster/settings.hpp"
#include "model/cluster/values.hpp"

namespace slurmtopo::jobs {
namespace {

/// The value that sets what a node lacks.
Span span_of(const Obstacle& obstacle, const Bid& bid, NodeId node) {
  const Cluster& cluster = *bid.rules->cluster;
  const Entry& line = cluster.line_of(node).entry;
  const auto first_of = [&line](std::initializer_list<Key> keys) {
    for (const Key key : keys) {
      if (const Field* field = line.find(key)) return field->span;
    }
    return line.record->head().span;
  };
  switch (obstacle.cause) {
    case Cause::features: return first_of({"Features", "Feature"});
    case Cause::lacks_gres:
    case Cause::gres: return first_of({"Gres"});
    case Cause::sockets: return first_of({"Sockets", "SocketsPerBoard"});
    case Cause::cores: return first_of({"CoresPerSocket"});
    case Cause::threads: return first_of({"ThreadsPerCore"});
    case Cause::disk: return first_of({"TmpDisk"});
    case Cause::cpus:
    case Cause::cpus_for_gres: return first_of({"CPUs", "Procs", "CoresPerSocket", "Sockets"});
    case Cause::cpu_limit: return bid.partition->most_cpus_per_node.span;
    case Cause::memory: return first_of({"RealMemory"});
    case Cause::unavailable:
      return is_available(cluster.kind_of(node).state) ? Span{} : first_of({"State"});
    default: return {};
  }
}

Cause cause_of_use(Cause cause) {
  if (cause == Cause::lacks_gres || cause == Cause::gres) return Cause::gres_in_use;
  return cause == Cause::memory ? Cause::memory_in_use : Cause::cpus_in_use;
}

class Sieve {
 public:
  Sieve(const Scene& scene, const Bid& bid, Moment moment, PartitionTrace* trace)
      : scene_(&scene),
        bid_(&bid),
        job_(&bid.demand),
        moment_(moment),
        trace_(trace),
        required_(job_->required) {}

  Trial run(const Features& features) {
    const PartitionRules& partition = *bid_->partition;
    if (const NodeSet outside = required_ - partition.nodes; !outside.empty()) {
      return {{{.cause = Cause::outside_partition,
                .name = bid_->rules->cluster->names[outside.front()],
                .span = partition.nodes_span}}};
    }
    nodes_ = partition.nodes;
    rule_out({Cause::excluded}, job_->excluded);
    for (const Reservation& reservation : scene_->state.reservations) {
      if (reservation.name != job_->request->reservation) continue;
      rule_out({.cause = Cause::outside_reservation, .name = reservation.name},
               nodes_ - reservation.nodes);
    }
    const auto& index = bid_->rules->cluster->derived<FeatureIndex>();
    ConstraintMatch match;
    if (!features.text.empty()) {
      match = match_constraint(
          features.constraint, [&index](std::string_view name) { return index.find(name); },
          nodes_);
      if (match.quotas.size() != 1)
        rule_out({.cause = Cause::features, .name = features.text}, nodes_ - match.nodes);
    }
    find_offers();
    Trial trial{choose(match)};
    if (!trial.choice.is_found) trial.filter = filter_behind(trial.choice.obstacle);
    trial.has_no_nodes = !has_hardware_ || lacks_required_hardware_;
    if (trace_ != nullptr) record_usable();
    return trial;
  }

 private:
  /// What becomes of a class.
  struct Fate {
    Obstacle obstacle;
    std::uint32_t offer = 0;
  };

  void rule_out(const Obstacle& obstacle, const NodeSet& nodes) {
    if (nodes.empty()) return;
    const NodeSet gone = nodes_ & nodes;
    for (const NodeSet::Run run : gone.runs()) drop(obstacle, run);
    nodes_ = nodes_ - nodes;
  }

  void drop(const Obstacle& obstacle, NodeSet::Run run) {
    // The nodes that come closest pass the most checks, and have the most of what they lack.
    if (std::pair(obstacle.cause, obstacle.limit) >
        std::pair(closest_.first.cause, closest_.first.limit)) {
      closest_ = {obstacle, run.begin};
    }
    if (!required_.empty() && !of_required_.first) {
      if (const NodeSet hit = required_ & NodeSet(run); !hit.empty())
        of_required_ = {obstacle, hit.front()};
    }
    if (trace_ == nullptr) return;
    // Busy nodes differ in a thousand ways, so only the most that one of them has is kept.
    const bool is_folded = obstacle.cause > Cause::reserved;
    auto& [first, nodes] = dropped_[{obstacle.cause, obstacle.name, is_folded ? 0 : obstacle.asked,
                                     is_folded ? 0 : obstacle.limit}];
    if (!first || obstacle.limit > first.limit) first = placed({obstacle, run.begin});
    nodes.add(NodeSet(run));
  }

  [[nodiscard]] Obstacle placed(std::pair<Obstacle, NodeId> at) const {
    if (at.first) at.first.span = span_of(at.first, *bid_, at.second);
    return at.first;
  }

  Fate fate_of(const NodeClass& node) {
    Offer offer;
    Obstacle obstacle = make_offer(*bid_, *node.room, offer);
    if (!obstacle && share_of(*bid_, offer, {.nodes_left = job_->least_nodes}).cpus == 0) {
      const Count tasks = job_->most_nodes == 1
                              ? job_->tasks
                              : std::max({job_->tasks_per_node, job_->tasks_per_socket, Count{1}});
      const Count cpus = std::max(
          {times(tasks, job_->cpus_per_task), bid_->gres_cpus_per_node, job_->cpus_per_node});
      if (!bid_->has_job_gres)
        obstacle = {job_->gres.empty() ? Cause::cpus : Cause::cpus_for_gres,
                    std::max(cpus, offer.cpus + 1), offer.cpus};
    }
    if (obstacle) return {obstacle};
    candidates_.offers.push_back(offer);
    return {.offer = static_cast<std::uint32_t>(candidates_.offers.size() - 1)};
  }

  const Fate& fate_of(std::uint32_t index) {
    if (places_[index] == 0) {
      fates_.push_back(fate_of(scene_->classes[index]));
      places_[index] = static_cast<std::uint32_t>(fates_.size());
      if (Obstacle& obstacle = fates_.back().obstacle;
          obstacle && scene_->classes[index].idle != index) {
        obstacle.cause = cause_of_use(obstacle.cause);
      }
    }
    return fates_[places_[index] - 1];
  }

  void keep_offering(bool as_idle) {
    NodeSet kept;
    scene_->classes.divide(nodes_, as_idle, [&](NodeSet::Run run, std::uint32_t index) {
      const Fate& fate = fate_of(index);
      if (fate.obstacle) return drop(fate.obstacle, run);
      kept.add(run);
    });
    nodes_ = std::move(kept);
  }

  void note_hardware() {
    const auto check = [this](const NodeSet& nodes, bool& found, bool wanted) {
      scene_->classes.divide(nodes, true, [&](NodeSet::Run /*run*/, std::uint32_t index) {
        found = found || !check_hardware(*job_, *scene_->classes[index].room) == wanted;
      });
    };
    lacks_required_hardware_ = bool(of_required_.first);
    check(nodes_, has_hardware_, true);
    check(required_, lacks_required_hardware_, false);
  }

  /// A node that would not do even when idle drops out for that, and not for being busy or down.
  void find_offers() {
    places_.resize(scene_->classes.size());
    if (moment_ == Moment::ever) note_hardware();
    keep_offering(true);
    if (moment_ == Moment::ever) return;
    rule_out({Cause::unavailable},
             moment_ == Moment::now ? scene_->state.unavailable : scene_->retired);
    if (moment_ != Moment::now) return;
    for (const auto& [obstacle, nodes] : scene_->holds.against(*bid_)) rule_out(obstacle, nodes);
    if (!scene_->state.allocations.empty()) keep_offering(false);
  }

  Choice search(const Goal& goal, const NodeSet& nodes, const NodeSet& required, const Bid& bid,
                bool names_nodes) {
    candidates_.stretches.clear();
    const auto add = [&](const NodeSet& some, bool is_required) {
      scene_->classes.divide(
          some, moment_ != Moment::now, [&](NodeSet::Run run, std::uint32_t index) {
            candidates_.stretches.push_back({run, fate_of(index).offer, 0, is_required});
          });
    };
    add(required.empty() ? nodes : nodes - required, false);
    add(required, true);
    if (!required.empty()) std::ranges::sort(candidates_.stretches, {}, &Stretch::nodes);
    return choose_nodes(bid, goal, candidates_, names_nodes);
  }

  /// Follows `get_node_cnts`.
  [[nodiscard]] Goal goal() const {
    const PartitionRules& partition = *bid_->partition;
    Goal goal{.least_nodes = std::max(job_->least_nodes, partition.least_nodes.value),
              .most_nodes = std::min(job_->most_nodes > 0 ? job_->most_nodes : 500'000,
                                     partition.most_nodes.value),
              .cpus = job_->cpus};
    const bool wants_most =
        job_->most_nodes > 0 && !job_->has_implied_most && !job_->request->uses_least_nodes;
    goal.wanted_nodes = wants_most ? goal.most_nodes : goal.least_nodes;
    return goal;
  }

  /// Slurm first finds the nodes for each count in a constraint, and then requires them.
  Obstacle fill_quotas(const ConstraintMatch& match, Goal& goal) {
    for (const auto& [count, nodes] : match.quotas) {
      Bid part = *bid_;
      part.demand.least_nodes = part.demand.cpus = count;
      if (job_->tasks_per_node > 0) part.demand.tasks = count * job_->tasks_per_node;
      const bool is_apart = match.quotas.size() > 1 && &nodes != &match.quotas.front().nodes;
      const NodeSet pool = is_apart ? (nodes & nodes_) - required_ : nodes & nodes_;
      const Choice choice = search({count, goal.most_nodes, count, count}, pool, {}, part, true);
      if (choice.obstacle) return choice.obstacle;
      required_ = required_ | choice.nodes;
    }
    goal.least_nodes = std::max<Count>(goal.least_nodes, required_.size());
    goal.cpus = std::max<Count>(goal.cpus, required_.size());
    if (!match.quotas.empty())
      goal.wanted_nodes = std::max<Count>(goal.least_nodes, match.quotas.back().count);
    if (std::max(goal.least_nodes, goal.wanted_nodes) <= goal.most_nodes) return {};
    return invalid("--constraint and --nodelist name more nodes than the job may have");
  }

  Choice choose(const ConstraintMatch& match) {
    Goal goal = this->goal();
    if (const auto [most, span] = bid_->partition->most_nodes; goal.least_nodes > goal.most_nodes) {
      return {{.cause = Cause::most_nodes,
               .asked = goal.least_nodes,
               .limit = std::min(most, goal.most_nodes),
               .span = span}};
    }
    if (of_required_.first)
      return {{.cause = Cause::required_node,
               .name = bid_->rules->cluster->names[of_required_.second]}};
    if (const Obstacle obstacle = fill_quotas(match, goal)) return {obstacle};
    if (match.pools.size() < 2) return choose_size(goal, nodes_);
    Choice closest;
    NodeSet earlier;
    for (const NodeSet& pool : match.pools) {
      if (!required_.empty()) earlier = earlier | pool;
      if (!(required_ - earlier).empty()) continue;
      Choice choice = choose_size(goal, pool & nodes_);
      if (choice.starts()) return choice;
      const auto order = [](const Choice& each) {
        return std::tuple(each.is_found, each.obstacle.cause, each.obstacle.limit);
      };
      if (order(choice) > order(closest)) closest = choice;
    }
    return closest;
  }

  /// Of a list of sizes, Slurm takes the largest that it finds nodes for.
  Choice choose_size(const Goal& goal, const NodeSet& nodes) {
    const auto& asked = job_->request->nodes;
    if (!asked || asked->sizes.empty())
      return search(goal, nodes, required_, *bid_, trace_ != nullptr);
    Choice choice{{Cause::too_few_nodes, goal.least_nodes, nodes.size()}};
    for (auto size = asked->sizes.rbegin(); size != asked->sizes.rend() && !choice.is_found;
         ++size) {
      if (*size < goal.least_nodes || *size > std::min<Count>(goal.most_nodes, nodes.size()))
        continue;
      choice = search({*size, *size, *size, goal.cpus}, nodes, required_, *bid_, trace_ != nullptr);
    }
    return choice;
  }

  /// Nothing where more nodes of the same kinds would not have helped.
  [[nodiscard]] Obstacle filter_behind(const Obstacle& obstacle) const {
    if (obstacle.cause == Cause::required_node) return placed(of_required_);
    const bool wants_nodes =
        obstacle.cause == Cause::too_few_nodes || obstacle.cause == Cause::too_few_segments;
    const bool wants_more =
        obstacle.cause >= Cause::too_few_gres && obstacle.cause <= Cause::search_fails &&
        (nodes_.size() < goal().most_nodes || closest_.first.cause >= Cause::unavailable);
    return wants_nodes || wants_more ? placed(closest_) : Obstacle{};
  }

  void record_usable() {
    trace_->dropped.clear();
    for (const auto& [key, entry] : dropped_)
      trace_->dropped.push_back({entry.first, entry.second.result()});
    std::map<std::array<Count, 4>, NodeSet, std::greater<>> alike;
    scene_->classes.divide(
        nodes_, moment_ != Moment::now, [&](NodeSet::Run run, std::uint32_t index) {
          const Offer& offer = candidates_.offers[fate_of(index).offer];
          const Count tasks = std::min(share_of(*bid_, offer, {}).tasks, offer.cpus);
          alike[{offer.cpus, tasks, offer.gpus, offer.room->free_memory}].add(run);
        });
    trace_->usable.clear();
    for (const auto& [most, nodes] : alike)
      trace_->usable.push_back({nodes, most[1], most[0], most[2], most[3]});
  }

  const Scene* scene_;
  const Bid* bid_;
  const Demand* job_;
  Moment moment_;
  PartitionTrace* trace_;
  NodeSet required_;
  /// Those that are left.
  NodeSet nodes_;
  bool has_hardware_ = false;
  bool lacks_required_hardware_ = false;
  Candidates candidates_;
  /// For each class, its place in `fates_` from 1, or 0.
  std::vector<std::uint32_t> places_;
  std::vector<Fate> fates_;
  std::pair<Obstacle, NodeId> closest_;
  std::pair<Obstacle, NodeId> of_required_;
  std::map<std::tuple<Cause, std::string_view, Count, Count>, std::pair<Obstacle, NodeSetUnion>>
      dropped_;
};

}  // namespace

Scene::Scene(const Cluster& cluster, State now)
    : rules(&cluster.derived<Rules>()),
      state(std::move(now)),
      classes(*rules, state),
      holds(*rules, state),
      retired(unavailable_nodes(cluster) & state.unavailable),
      is_idle(state.allocations.empty() && state.reservations.empty() && state.completing.empty() &&
              retired == state.unavailable) {}

Trial try_nodes(const Scene& scene, const Bid& bid, const Features& features, Moment moment,
                PartitionTrace* trace) {
  return Sieve(scene, bid, moment, trace).run(features);
}

}  // namespace slurmtopo::jobs
