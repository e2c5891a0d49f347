#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "model/jobs/selection/block_room.hpp"
#include "model/jobs/selection/block_search.hpp"
#include "model/jobs/selection/selector.hpp"
#include "model/releases/scheduling.hpp"

namespace slurmtopo::selection {
namespace {

/// In nodes looked at: about a second.
constexpr std::int64_t effort_for_a_job = 40'000'000;

/// The sizes of all partitions together have to be instant. A large one could settle only a few
/// of its own in that time, so it gets enough for the largest.
std::int64_t effort_for_sizes(const Pool& pool) {
  constexpr std::int64_t for_all = 3'000'000;
  constexpr std::uint32_t large = 2'000;
  const std::int64_t for_a_few = 4 * std::int64_t{pool.nodes.size()};
  if (pool.nodes.size() > large) return for_a_few;
  return for_a_few + (for_all / (1 + std::ssize(pool.cluster->partitions)));
}

std::string_view cause_of(Failure failure) {
  switch (failure) {
    case Failure::light_nodes_scattered:
      return "Slurm takes the nodes with the lowest Weight first, which span more blocks than that";
    case Failure::groups_used_up:
      return "Slurm starts with the blocks that have the lowest Weight, which have too few nodes";
    default: return "Slurm stops searching at a block that has no usable node";
  }
}

/// The part of a `Reach` that its rooms depend on.
struct Spread {
  std::uint32_t window = 0;
  std::uint32_t group = 0;
  bool is_above_top = false;
  auto operator<=>(const Spread&) const = default;
};

/// Follows `eval_nodes_block` in plugins/topology/block/eval_nodes_block.c.
class BlockSelector final : public Selector {
 public:
  BlockSelector(Pool pool, std::optional<std::vector<UnitNodes>> racks)
      : pool_(std::move(pool)),
        racks_(std::move(racks)),
        rows_(racks_ ? rows_of(*pool_.cluster, *racks_)
                     : rows_of(pool_.topology->racks.count(pool_.nodes))) {}

  [[nodiscard]] Fit place(JobShape job) const override {
    if (job.segment > job.nodes && has(behaviour::segment_above_job_size_is_ignored))
      job.segment = 0;
    if (std::string reason = refusal(job); !reason.empty()) {
      return {.outcome = Outcome::cannot_start, .reason = std::move(reason)};
    }
    const std::uint32_t segment = job.segment == 0 ? job.nodes : job.segment;
    const BlockSearch::Result found =
        room(Reach(*pool_.topology, segment)).most < segment
            ? BlockSearch::Result{Outcome::cannot_start, Failure::no_room}
            : BlockSearch(pool_, racks(), effort_for_a_job).place(segment, job.nodes / segment);
    Fit verdict{.outcome = found.outcome, .reason = explain(job, found)};
    for (const auto& [unit, nodes] : found.split) {
      verdict.split.push_back({pool_.topology->units[unit].name, nodes});
    }
    return verdict;
  }

  [[nodiscard]] JobSizes sizes(SizeRange range) const override {
    JobSizes sizes;
    std::optional<BlockSearch> search;
    for (std::uint32_t size = range.first; size <= range.last;) {
      const Reach reach = widest_alike(Reach(*pool_.topology, size));
      const auto [most, sure] = room(reach);
      std::uint32_t last = std::min(reach.last_size, range.last);
      // Groups that lack a whole group's worth of nodes between them never catch up.
      if (reach.is_above_top && most <= (reach.most_groups - 1) * group_size(reach))
        last = range.last;
      append(sizes.possible, {size, std::min(sure, last)});
      for (size = std::max(size, sure + 1); size <= std::min(most, last); ++size) {
        if (!search) search.emplace(pool_, racks(), effort_for_sizes(pool_));
        append(sizes.with(search->place(size, 1).outcome), {size, size});
      }
      append(sizes.impossible, {size, last});
      size = last + 1;
    }
    return sizes;
  }

  [[nodiscard]] std::uint32_t largest(SizeRange range, std::uint32_t segment) const override {
    const std::uint32_t size = segment == 0
                                   ? largest_whole(range)
                                   : segment * most_segments(segment, range.last / segment);
    return size < range.first ? 0 : size;
  }

 private:
  /// Only a search needs to know which nodes each rack has.
  [[nodiscard]] std::span<const UnitNodes> racks() const {
    if (!racks_) racks_ = pool_.topology->racks.divide(pool_.nodes);
    return *racks_;
  }

  [[nodiscard]] bool has(const Behaviour& behaviour) const {
    return pool_.cluster->release.has(behaviour);
  }

  [[nodiscard]] std::string refusal(JobShape job) const {
    if (job.segment > pool_.topology->base_size && !has(behaviour::segment_may_exceed_block)) {
      return fmt::format("Slurm {} allows no segment above the base block size, {}",
                         pool_.cluster->release.name(), pool_.topology->base_size);
    }
    return {};
  }

  [[nodiscard]] const Rooms& rooms(const Reach& reach) const {
    const Spread spread{reach.window, reach.group, reach.is_above_top};
    return rooms_.try_emplace(spread, *pool_.topology, rows_, reach).first->second;
  }

  [[nodiscard]] Room room(const Reach& reach) const {
    Room room = rooms(reach).in(reach.most_groups);
    if (!reach.limits_groups()) room.sure = room.most;
    return room;
  }

  [[nodiscard]] std::uint32_t group_size(const Reach& reach) const {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(
        std::uint64_t{reach.group} * pool_.topology->base_size, reach.last_size));
  }

  /// A reach that also speaks for this one: a later one, if all jobs up to it start.
  [[nodiscard]] Reach widest_alike(const Reach& reach) const {
    const std::uint32_t groups = rooms(reach).sure_groups();
    if (groups <= reach.most_groups) return reach;
    return {*pool_.topology, groups * group_size(reach)};
  }

  [[nodiscard]] std::uint32_t largest_whole(SizeRange range) const {
    std::optional<BlockSearch> search;
    for (std::uint32_t size = range.last; size >= range.first;) {
      const Reach reach(*pool_.topology, size);
      const Room found = room(reach);
      if (size <= found.sure) return size;
      if (size > found.most) {
        // With fewer groups of the same window there is no more room.
        size = std::max(found.most, size > group_size(reach) ? group_size(reach) : 0);
        continue;
      }
      if (!search) search.emplace(pool_, racks(), effort_for_sizes(pool_));
      if (search->place(size, 1).outcome == Outcome::starts) return size;
      --size;
    }
    return 0;
  }

  [[nodiscard]] std::uint32_t most_segments(std::uint32_t segment, std::uint32_t most) const {
    if (!refusal({.nodes = segment, .segment = segment}).empty()) return 0;
    const Reach reach(*pool_.topology, segment);
    std::uint32_t count = 0;
    if (reach.limits_groups()) {
      BlockSearch search(pool_, racks(), effort_for_a_job);
      count = search.count_segments(segment, most);
      while (count < most && search.place(segment, count + 1).outcome == Outcome::starts) ++count;
      return count;
    }
    for (const BlockRow& windows : in_aligned_runs(rows_, reach.window))
      count += windows.nodes / segment * windows.count;
    return std::min(count, most);
  }

  [[nodiscard]] std::string segments_like(JobShape job) const {
    return counted(most_segments(job.segment, pool_.nodes.size() / job.segment), "segment");
  }

  [[nodiscard]] std::string explain(JobShape job, const BlockSearch::Result& found) const {
    if (found.outcome == Outcome::unknown) {
      return "Slurm's first search fails, and it retries too often for slurmtopo to follow";
    }
    const bool has_segments = job.segment > 0;
    const Reach reach(*pool_.topology, has_segments ? job.segment : job.nodes);
    if (found.outcome == Outcome::starts) {
      if (!has_segments) {
        return fmt::format("there is room for {} in {}", counted(room(reach).most, "node"),
                           to_string(reach));
      }
      return fmt::format("there is room for {}, each in {}", segments_like(job), to_string(reach));
    }
    const std::string rule =
        fmt::format("{} must fit in {}", has_segments ? "each segment" : "it", to_string(reach));
    if (found.failure != Failure::no_room) {
      return fmt::format("{}, and {}", rule, cause_of(found.failure));
    }
    if (has_segments) {
      return fmt::format("{}, and there is room for {}", rule, segments_like(job));
    }
    const bool drops_last = !reach.counts(rows_.back().first + rows_.back().count - 1);
    return fmt::format("{}, where there is room for at most {}{}", rule,
                       counted(room(reach).most, "node"),
                       drops_last ? ": the last aggregate is incomplete and does not count" : "");
  }

  Pool pool_;
  mutable std::optional<std::vector<UnitNodes>> racks_;
  std::vector<BlockRow> rows_;
  mutable std::map<Spread, Rooms> rooms_;
};

}  // namespace

std::unique_ptr<Selector> selector_of_racks(Pool pool,
                                            std::optional<std::vector<UnitNodes>> racks) {
  return std::make_unique<BlockSelector>(std::move(pool), std::move(racks));
}

}  // namespace slurmtopo::selection
