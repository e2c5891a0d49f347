#include "model/jobs/selection/block_search.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "model/cluster/weights.hpp"
#include "model/releases/scheduling.hpp"

namespace slurmtopo::selection {
namespace {

using Window = std::span<FreeRack>;
/// Lower is better: the lightest node, then the fewest nodes, then the last in the file.
struct WindowRank {
  std::uint32_t lightest = 0;
  std::uint32_t free = 0;
  std::uint32_t from_end = 0;
  auto operator<=>(const WindowRank&) const = default;
};

std::uint32_t free_nodes(Window racks) {
  return std::transform_reduce(racks.begin(), racks.end(), 0U, std::plus{}, [](const auto& rack) {
    return static_cast<std::uint32_t>(rack.free.size());
  });
}

std::uint32_t room_within_reach(Window window, const Reach& reach) {
  if (!reach.limits_groups()) return free_nodes(window);
  std::vector<std::uint32_t> groups;
  for (const Window group : aligned_runs(window, reach.group)) {
    if (reach.counts(group.front().unit)) groups.push_back(free_nodes(group));
  }
  std::ranges::sort(groups, std::greater{});
  groups.resize(std::min<std::size_t>(groups.size(), reach.most_groups));
  return std::reduce(groups.begin(), groups.end());
}

WindowRank rank_window(const Cluster& cluster, Window window) {
  std::uint32_t lightest = ~0U;
  for (const FreeRack& rack : window) {
    if (!rack.free.empty()) lightest = std::min(lightest, weight_of(cluster, rack.free.front()));
  }
  return {lightest, free_nodes(window), ~window.front().unit};
}

std::uint32_t cpus_of(const Cluster& cluster, NodeId node) {
  return cluster.is_defined(node) ? cluster.kind_of(node).layout.cpus : 1;
}

std::vector<UnitNodes> split_by_block(std::vector<TakenNode> taken) {
  std::ranges::sort(taken);
  std::vector<UnitNodes> split;
  for (const auto& [unit, node] : taken) {
    if (split.empty() || split.back().unit != unit) split.push_back({.unit = unit});
    split.back().nodes.add(node);
  }
  return split;
}

}  // namespace

BlockSearch::BlockSearch(const Pool& pool, std::span<const UnitNodes> racks, std::int64_t effort)
    : pool_(&pool), effort_(effort) {
  for (const auto& [unit, nodes] : racks) {
    racks_.push_back({unit, lightest_first(*pool.cluster, nodes)});
  }
}

BlockSearch::Result BlockSearch::place(std::uint32_t segment, std::uint32_t count) {
  Result result;
  if (is_spent()) return result;
  std::vector<FreeRack> racks = racks_;
  Retries retries{.spare = pool_->nodes.size() - (segment * count)};
  while (!is_spent()) {
    Attempt tried = attempt(racks, segment, count);
    if (result.failure == Failure::none) result.failure = tried.failure;
    if (tried.segments == count) {
      return {Outcome::starts, result.failure, split_by_block(std::move(tried.taken))};
    }
    if (tried.failure == Failure::none) break;
    if (tried.failure == Failure::no_room || !may_retry(retries)) {
      return {Outcome::cannot_start, result.failure};
    }
    const NodeSet aside(set_aside(tried, racks, retries));
    retries.spare -= aside.size();
    ++retries.count;
    for (FreeRack& rack : racks) {
      std::erase_if(rack.free, [&](NodeId node) { return aside.contains(node); });
    }
  }
  return result;
}

std::uint32_t BlockSearch::count_segments(std::uint32_t segment, std::uint32_t most) {
  return attempt(racks_, segment, most).segments;
}

BlockSearch::Attempt BlockSearch::attempt(std::vector<FreeRack> racks, std::uint32_t segment,
                                          std::uint32_t count) {
  const Reach reach(*pool_->topology, segment);
  std::map<WindowRank, Window> with_room;
  const auto offer = [&](Window window) {
    effort_ -= free_nodes(window) + std::ssize(window);
    if (room_within_reach(window, reach) < segment) return;
    with_room.emplace(rank_window(*pool_->cluster, window), window);
  };
  std::ranges::for_each(aligned_runs(Window(racks), reach.window), offer);

  Attempt tried;
  for (; tried.segments < count && !is_spent(); ++tried.segments) {
    if (with_room.empty()) {
      tried.failure = Failure::no_room;
      break;
    }
    const Window window = with_room.extract(with_room.begin()).mapped();
    const Pick pick = pick_nodes(*pool_->cluster, *pool_->topology, window, segment);
    for (std::size_t index = 0; index < window.size(); ++index) {
      auto& [unit, free] = window[index];
      const auto taken = std::span(free).first(pick.taken[index]);
      for (const NodeId node : taken) tried.taken.push_back({unit, node});
      free.erase(free.begin(), free.begin() + std::ssize(taken));
    }
    tried.failure = pick.failure;
    if (tried.failure != Failure::none) break;
    offer(window);
  }
  return tried;
}

/// Earlier releases set aside only nodes with fewer CPUs to offer than others. They find some
/// because an attempt cuts the nodes that it takes down to the one CPU that the job asks for.
bool BlockSearch::may_retry(const Retries& retries) const {
  const Cluster& cluster = *pool_->cluster;
  if (retries.spare == 0) return false;
  if (cluster.release.has(behaviour::search_sets_aside_any_node)) return true;
  const std::uint32_t cut_off =
      cluster.release.has(behaviour::search_sets_aside_one_node) ? 1 : 1 + retries.count;
  const auto is_larger = [&](NodeId node) { return cpus_of(cluster, node) > cut_off; };
  return !pool_->is_exclusive && std::ranges::any_of(pool_->nodes, is_larger);
}

std::vector<NodeId> BlockSearch::set_aside(const Attempt& failed,
                                           const std::vector<FreeRack>& racks,
                                           Retries& retries) const {
  const Cluster& cluster = *pool_->cluster;
  std::vector<NodeId> nodes;
  nodes.reserve(failed.taken.size());
  for (const auto& [unit, node] : failed.taken) nodes.push_back(node);
  if (!cluster.release.has(behaviour::search_sets_aside_one_node)) {
    std::ranges::sort(nodes);
    nodes.resize(std::min<std::size_t>(nodes.size(), retries.spare));
    return nodes;
  }
  if (!cluster.release.has(behaviour::search_sets_aside_any_node)) {
    retries.ever_taken.insert(nodes.begin(), nodes.end());
    return {retries.ever_taken.extract(retries.ever_taken.begin()).value()};
  }
  if (failed.failure == Failure::light_nodes_scattered) {
    for (const FreeRack& rack : racks)
      nodes.insert(nodes.end(), rack.free.begin(), rack.free.end());
  }
  const auto order = [&](NodeId node) { return std::pair(cpus_of(cluster, node), node); };
  return {std::ranges::min(nodes, {}, order)};
}

}  // namespace slurmtopo::selection
