#include <fmt/format.h>

#include "model/cluster/weights.hpp"
#include "model/jobs/selection/selector.hpp"

namespace slurmtopo::selection {
namespace {

/// Follows `_eval_nodes_consec` in plugins/topology/common/eval_nodes.c as to which jobs start.
class FlatSelector final : public Selector {
 public:
  explicit FlatSelector(Pool pool) : pool_(std::move(pool)) {}

  [[nodiscard]] Fit place(JobShape job) const override {
    std::vector<NodeId> nodes = lightest_first(*pool_.cluster, pool_.nodes);
    nodes.resize(job.nodes);
    return {.outcome = Outcome::starts,
            .reason = fmt::format("no topology restricts it, and the partition has {}",
                                  counted(pool_.nodes.size(), "available node")),
            .split = {{.nodes = NodeSet(std::move(nodes))}}};
  }
  [[nodiscard]] JobSizes sizes(SizeRange range) const override { return {.possible = {range}}; }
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

}  // namespace slurmtopo::selection
