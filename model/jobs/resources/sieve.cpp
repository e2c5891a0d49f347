#include "model/jobs/resources/sieve.hpp"

#include <algorithm>

#include "model/cluster/feature_index.hpp"
#include "model/cluster/settings.hpp"
#include "model/jobs/resources/oversubscription.hpp"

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

/// Why an offer holds none of the job's tasks.
Obstacle lack_of_cpus(const Bid& bid, const Offer& offer) {
  const Demand& job = bid.demand;
  const Count tasks = job.most_nodes == 1
                          ? job.tasks
                          : std::max({job.tasks_per_node, job.tasks_per_socket, Count{1}});
  const Count cpus =
      std::max({times(tasks, job.cpus_per_task), bid.gres_cpus_per_node, job.cpus_per_node});
  // The node has the CPUs, but the offer was cut to those that it has memory for.
  if (const Count memory = times(cpus, job.memory.size);
      bid.partition->tracks_memory && job.memory.is_per_cpu && cpus <= offer.free_cpus &&
      memory > offer.room->free_memory) {
    return lack_of(job.memory, memory, offer.room->free_memory);
  }
  return {job.gres.empty() ? Cause::cpus : Cause::cpus_for_gres, std::max(cpus, offer.cpus + 1),
          offer.cpus};
}

Cause cause_of_use(Cause cause) {
  if (cause == Cause::lacks_gres || cause == Cause::gres) return Cause::gres_in_use;
  return cause == Cause::memory ? Cause::memory_in_use : Cause::cpus_in_use;
}

}  // namespace

Scene::Scene(const Cluster& cluster, State now)
    : rules(&cluster.derived<Rules>()),
      state(std::move(now)),
      classes(*rules, state),
      holds(*rules, state),
      retired(unavailable_nodes(cluster) & state.unavailable),
      is_idle(state.allocations.empty() && state.reservations.empty() && state.completing.empty() &&
              retired == state.unavailable) {}

const Scene& Scene::with_shared_cpus() const {
  if (!with_shared_cpus_)
    with_shared_cpus_ = std::make_unique<Scene>(*rules->cluster, without_cpus(state));
  return *with_shared_cpus_;
}

Sieve::Sieve(const Scene& scene, const Bid& bid, Moment moment, const Features& features,
             bool traces)
    : scene_(&scene),
      bid_(&bid),
      job_(&bid.demand),
      moment_(moment),
      traces_(traces),
      nodes_(bid.partition->nodes),
      places_(scene.classes.size()) {
  rule_out({Cause::excluded}, job_->excluded);
  for (const Reservation& reservation : scene.state.reservations) {
    if (reservation.name != job_->request->reservation) continue;
    rule_out({.cause = Cause::outside_reservation, .name = reservation.name},
             nodes_ - reservation.nodes);
  }
  if (!features.text.empty()) {
    const auto& index = bid.rules->cluster->derived<FeatureIndex>();
    match_ = match_constraint(
        features.constraint, [&index](std::string_view name) { return index.find(name); }, nodes_);
    // With one count, the job's other nodes may be any.
    if (match_.quotas.size() != 1)
      rule_out({.cause = Cause::features, .name = features.text}, nodes_ - match_.nodes);
  }
  has_no_nodes_ = moment == Moment::ever && lacks_hardware();
  // A node that would not do even when idle drops out for that, and not for being busy or down.
  keep_offering(true);
  if (moment == Moment::ever) return;
  rule_out({Cause::unavailable},
           moment == Moment::when_idle ? scene.retired : scene.state.unavailable);
  if (moment != Moment::when_idle) {
    for (const auto& [obstacle, nodes] : scene.holds.against(bid)) {
      if (moment != Moment::after_jobs || obstacle.cause == Cause::reserved)
        rule_out(obstacle, nodes);
    }
  }
  if (moment == Moment::now) rule_out({Cause::planned}, bid.planned);
  if (moment == Moment::now && !scene.state.allocations.empty()) keep_offering(false);
  if (!bid.rules->shares_nodes && bid.partition->tracks_memory && job_->memory.size == 0 &&
      bid.purpose == Bid::Purpose::start) {
    keep_memory_of_first();
  }
}

void Sieve::rule_out(const Obstacle& obstacle, const NodeSet& nodes) {
  if (nodes.empty()) return;
  const NodeSet gone = nodes_ & nodes;
  for (const NodeSet::Run run : gone.runs()) drop(obstacle, run);
  nodes_ = nodes_ - nodes;
}

void Sieve::drop(const Obstacle& obstacle, NodeSet::Run run) {
  // The nodes that come closest pass the most checks, and have the most of what they lack.
  if (std::pair(obstacle.cause, obstacle.limit) >
      std::pair(closest_.first.cause, closest_.first.limit)) {
    closest_ = {obstacle, run.begin};
  }
  if (!job_->required.empty() && !of_required_.first) {
    if (const NodeSet hit = job_->required & NodeSet(run); !hit.empty())
      of_required_ = {obstacle, hit.front()};
  }
  if (!traces_) return;
  // Busy nodes differ in a thousand ways, so only the most that one of them has is kept.
  const bool is_folded = obstacle.cause > Cause::reserved;
  auto& [first, nodes] = dropped_[{obstacle.cause, obstacle.name, is_folded ? 0 : obstacle.asked,
                                   is_folded ? 0 : obstacle.limit}];
  if (!first || obstacle.limit > first.limit) first = placed({obstacle, run.begin});
  nodes.add(NodeSet(run));
}

Obstacle Sieve::placed(std::pair<Obstacle, NodeId> at) const {
  if (at.first) at.first.span = span_of(at.first, *bid_, at.second);
  return at.first;
}

Sieve::Fate Sieve::fate_of(const Room& room) {
  Offer offer;
  Obstacle obstacle = make_offer(*bid_, room, offer);
  if (!obstacle && !bid_->has_job_gres &&
      share_of(*bid_, offer, {.nodes_left = job_->least_nodes}).cpus == 0) {
    obstacle = lack_of_cpus(*bid_, offer);
  }
  if (obstacle) return {obstacle};
  candidates_.offers.push_back(offer);
  return {.offer = static_cast<std::uint32_t>(candidates_.offers.size() - 1)};
}

const Sieve::Fate& Sieve::fate_of(std::uint32_t index) {
  if (places_[index] == 0) {
    fates_.push_back(fate_of(*scene_->classes[index].room));
    places_[index] = static_cast<std::uint32_t>(fates_.size());
    if (Obstacle& obstacle = fates_.back().obstacle;
        obstacle && scene_->classes[index].idle != index) {
      obstacle.cause = cause_of_use(obstacle.cause);
    }
  }
  return fates_[places_[index] - 1];
}

void Sieve::keep_offering(bool as_idle) {
  NodeSet kept;
  scene_->classes.divide(nodes_, as_idle, [&](NodeSet::Run run, NodeClasses::Piece piece) {
    const Fate& fate = fate_of(piece.index);
    if (fate.obstacle) {
      drop(fate.obstacle, run);
    } else {
      kept.add(run);
    }
  });
  nodes_ = std::move(kept);
}

/// For a job that wants all of a node's memory, select/linear asks every node for as much as the
/// first one has: `_job_count_bitmap` in plugins/select/linear/select_linear.c.
void Sieve::keep_memory_of_first() {
  Count needed = 0;
  NodeSet kept;
  scene_->classes.divide(nodes_, true, [&](NodeSet::Run run, NodeClasses::Piece piece) {
    const Room& room = *scene_->classes[piece.index].room;
    if (needed == 0) needed = room.real_memory;
    if (room.free_memory >= needed) {
      kept.add(run);
    } else {
      drop({Cause::memory,
            needed,
            room.free_memory,
            {},
            "select/linear, which uses the memory of the first node"},
           run);
    }
  });
  nodes_ = std::move(kept);
}

bool Sieve::lacks_hardware() const {
  const auto count_fitting = [this](const NodeSet& nodes) {
    std::uint32_t count = 0;
    scene_->classes.divide(nodes, true, [&](NodeSet::Run run, NodeClasses::Piece piece) {
      if (!check_hardware(*job_, *scene_->classes[piece.index].room)) count += run.end - run.begin;
    });
    return count;
  };
  return of_required_.first || count_fitting(nodes_) == 0 ||
         count_fitting(job_->required) < job_->required.size();
}

const Candidates& Sieve::candidates(const NodeSet& nodes, const NodeSet& required) {
  candidates_.stretches.clear();
  const auto add = [this](const NodeSet& some, bool is_required) {
    scene_->classes.divide(
        some, moment_ != Moment::now, [&](NodeSet::Run run, NodeClasses::Piece piece) {
          const std::uint32_t offer = fate_of(piece.index).offer;
          const auto gpus = static_cast<std::uint64_t>(
              std::min<Count>(candidates_.offers[offer].usable_gpus, 0xFF));
          candidates_.stretches.push_back(
              {run, offer, (std::uint64_t{piece.weight} << 8U) | (0xFF - gpus), 0, is_required});
        });
  };
  add(required.empty() ? nodes : nodes - required, false);
  add(required, true);
  if (!required.empty()) std::ranges::sort(candidates_.stretches, {}, &Stretch::nodes);
  return candidates_;
}

void Sieve::fill_in(PartitionTrace& trace) {
  trace.dropped.clear();
  for (const auto& [key, entry] : dropped_)
    trace.dropped.push_back({entry.first, entry.second.result()});
  std::map<std::array<Count, 4>, NodeSet, std::greater<>> alike;
  for (const Stretch& stretch : candidates(nodes_, {}).stretches) {
    const Offer& offer = candidates_.offers[stretch.offer];
    const Count tasks = std::min(share_of(*bid_, offer, {}).tasks, offer.cpus);
    alike[{offer.cpus, tasks, offer.gpus, offer.room->free_memory}].add(stretch.nodes);
  }
  trace.usable.clear();
  for (const auto& [most, nodes] : alike)
    trace.usable.push_back({nodes, most[1], most[0], most[2], most[3]});
}

}  // namespace slurmtopo::jobs
