#include <fmt/format.h>

#include <algorithm>

#include "model/selection/selector.hpp"
#include "model/weights.hpp"

namespace slurmtopo::selection {
namespace {

class FlatSelector final : public Selector {
 public:
  explicit FlatSelector(Pool pool) : pool_(std::move(pool)) {}

  [[nodiscard]] Verdict place(JobShape job) const override {
    std::vector<NodeId> nodes = lightest_first(*pool_.cluster, pool_.nodes);
    nodes.resize(job.nodes);
    return {.outcome = Outcome::starts,
            .reason = fmt::format("no topology restricts it, and the partition has {}",
                                  counted(pool_.nodes.size(), "available node")),
            .split = {{.nodes = NodeSet(std::move(nodes))}}};
  }
  [[nodiscard]] JobSizes sizes(SizeRange range) const override {
    return sizes_up_to(range.last, range);
  }
  [[nodiscard]] std::uint32_t largest(SizeRange range, std::uint32_t /*segment*/) const override {
    return range.last;
  }

 private:
  Pool pool_;
};

}  // namespace

std::unique_ptr<Selector> flat_selector(Pool pool) {
  return std::make_unique<FlatSelector>(std::move(pool));
}

JobSizes sizes_up_to(std::uint32_t largest, SizeRange range) {
  JobSizes sizes;
  append(sizes.possible, {range.first, std::min(largest, range.last)});
  append(sizes.impossible, {std::max(largest + 1, range.first), range.last});
  return sizes;
}

}  // namespace slurmtopo::selection
