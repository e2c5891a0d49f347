#include <algorithm>

#include "tools/apply/guard.hpp"

namespace slurmtopo::apply {
namespace {

std::optional<Objection> check_kept_partitions(const PlannedChange& change) {
  if (!keeps_live_partitions(change.after)) return std::nullopt;
  std::vector<LiveDifference> ignored;
  std::ranges::copy_if(change.differences, std::back_inserter(ignored), [](const auto& each) {
    return each.subject == LiveDifference::Subject::partition && !each.adds() &&
           each.cause == LiveDifference::Cause::proposal;
  });
  if (ignored.empty()) return std::nullopt;
  return Objection{
      .message = "with ReconfigFlags=KeepPartInfo, a reconfigure ignores changes to partitions",
      .details = describe(ignored, change.after.release),
      .help = "make them with scontrol first, or take KeepPartInfo out in the same change"};
}

}  // namespace

const Guard guards::kept_partitions{.needs_reconfigure = true, .check = check_kept_partitions};

}  // namespace slurmtopo::apply
