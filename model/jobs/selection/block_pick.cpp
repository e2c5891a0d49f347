#include "model/jobs/selection/block_pick.hpp"

#include <algorithm>

#include "model/cluster/weights.hpp"

namespace slurmtopo::selection {
namespace {

/// Lower is better: the least that holds what is missing, and else the most.
struct FitRank {
  bool is_too_small = false;
  std::int64_t order = 0;
  auto operator<=>(const FitRank&) const = default;
};

FitRank fit_rank(std::uint32_t count, std::uint32_t missing) {
  return {count < missing, count < missing ? -std::int64_t{count} : count};
}

/// Slurm takes every node that is lighter than the heaviest that the job needs, and fills the
/// blocks that those lie in. Then it adds whole blocks, from groups already begun if it can.
class Picker {
 public:
  Picker(const ResolvedTopology& layout, std::span<const FreeRack> window, std::uint32_t size)
      : layout_(&layout), window_(window), reach_(layout, size), missing_(size) {
    if (reach_.limits_groups()) return;
    reach_.group = 1;
    reach_.most_groups = reach_.window;
  }

  Pick run(const Cluster& cluster) {
    weigh(cluster);
    const std::vector<bool> is_begun = begun_racks();
    sort_into_groups(is_begun);
    if (groups_begun_ > reach_.most_groups) return finish(Failure::light_nodes_scattered);
    for (std::size_t rack = 0; rack < window_.size(); ++rack) {
      if (is_begun[rack]) take(rack);
    }
    while (missing_ > 0) {
      if (offers_.empty() && !begin_group()) return finish(Failure::groups_used_up);
      const auto best = std::ranges::min_element(offers_, {}, [this](auto& o) { return rank(o); });
      if (best->count == 0) return finish(Failure::stalled);
      take(best->rack);
      offers_.erase(best);
    }
    return finish(Failure::none);
  }

 private:
  struct Offer {
    std::size_t rack = 0;
    std::uint32_t count = 0;
    /// What its group had on offer at first: Slurm does not count again.
    std::uint32_t group_count = 0;
  };
  using Group = std::vector<Offer>;
  struct Rank {
    FitRank of_group;
    FitRank of_block;
    std::size_t from_end = 0;
    auto operator<=>(const Rank&) const = default;
  };
  struct RankedGroup {
    Rank rank;
    Group group;
  };

  /// Of equal blocks, Slurm takes the last.
  [[nodiscard]] Rank rank(const Offer& offer) const {
    return {fit_rank(offer.group_count, missing_), fit_rank(offer.count, missing_), ~offer.rack};
  }
  [[nodiscard]] Rank rank(const Group& group) const {
    Rank best = rank(group.front());
    for (const Offer& offer : group) best = std::min(best, rank(offer));
    return best;
  }

  void weigh(const Cluster& cluster) {
    const auto weight = [&](NodeId node) { return weight_of(cluster, node); };
    std::vector<std::uint32_t> weights;
    for (const FreeRack& rack : window_) {
      std::ranges::transform(rack.free, std::back_inserter(weights), weight);
    }
    const auto heaviest = weights.begin() + (missing_ - 1);
    std::ranges::nth_element(weights, heaviest);
    for (const FreeRack& rack : window_) {
      const auto as_heavy = std::ranges::equal_range(rack.free, *heaviest, {}, weight);
      taken_.push_back(static_cast<std::uint32_t>(as_heavy.begin() - rack.free.begin()));
      on_offer_.push_back(static_cast<std::uint32_t>(as_heavy.size()));
      missing_ -= taken_.back();
    }
  }

  [[nodiscard]] std::vector<bool> begun_racks() const { return {taken_.begin(), taken_.end()}; }

  void sort_into_groups(const std::vector<bool>& is_begun) {
    std::vector<RankedGroup> ranked;
    std::size_t rack = 0;
    for (const auto racks : aligned_runs(window_, reach_.group)) {
      Group group;
      std::uint32_t count = 0;
      for (const std::size_t end = rack + racks.size(); rack < end; ++rack) {
        if (is_begun[rack]) continue;
        group.push_back({.rack = rack, .count = on_offer_[rack]});
        count += on_offer_[rack];
      }
      const bool has_begun = group.size() < racks.size();
      if (racks.size() < blocks_in_group(*layout_, reach_, racks.front().unit))
        group.emplace_back();
      for (Offer& offer : group) offer.group_count = count;
      if (has_begun) {
        ++groups_begun_;
        offers_.insert(offers_.end(), group.begin(), group.end());
      } else {
        ranked.push_back({fullest_first(group), std::move(group)});
      }
    }
    std::ranges::sort(ranked, std::greater{}, &RankedGroup::rank);
    for (auto& [order, group] : ranked) waiting_.push_back(std::move(group));
  }

  /// The rank of a group while it is too small for what is missing.
  [[nodiscard]] static Rank fullest_first(const Group& group) {
    const Offer& fullest = *std::ranges::max_element(
        group, {}, [](const Offer& offer) { return std::pair(offer.count, offer.rack); });
    return {{true, -std::int64_t{fullest.group_count}},
            {true, -std::int64_t{fullest.count}},
            ~fullest.rack};
  }

  bool begin_group() {
    if (waiting_.empty() || groups_begun_ == reach_.most_groups) return false;
    auto best = waiting_.end() - 1;
    if (best->front().group_count >= missing_) {
      best = std::ranges::min_element(waiting_, {}, [this](auto& group) { return rank(group); });
    }
    offers_ = std::move(*best);
    waiting_.erase(best);
    ++groups_begun_;
    return true;
  }

  void take(std::size_t rack) {
    const std::uint32_t count = std::min(missing_, on_offer_[rack]);
    taken_[rack] += count;
    missing_ -= count;
  }

  Pick finish(Failure failure) { return {failure, std::move(taken_)}; }

  const ResolvedTopology* layout_;
  std::span<const FreeRack> window_;
  Reach reach_;
  std::uint32_t missing_;
  std::vector<std::uint32_t> taken_;
  /// For each rack, its nodes of the heaviest weight that the job needs.
  std::vector<std::uint32_t> on_offer_;
  /// The unused blocks of the groups that are begun.
  std::vector<Offer> offers_;
  /// The other groups, the fullest last.
  std::vector<Group> waiting_;
  std::uint32_t groups_begun_ = 0;
};

}  // namespace

Pick pick_nodes(const Cluster& cluster, const ResolvedTopology& layout,
                std::span<const FreeRack> window, std::uint32_t size) {
  return Picker(layout, window, size).run(cluster);
}

}  // namespace slurmtopo::selection
