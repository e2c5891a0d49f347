#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "parsers/hostlist/fold.hpp"
#include "tools/apply/guard.hpp"

namespace slurmtopo::apply {
namespace {

std::optional<Objection> check_many_nodes(const PlannedChange& change) {
  // A share such as 0.29 of 100 must not come out a hair below 29.
  const double share = std::floor(change.policy.max_share * change.node_count + 1e-6);
  const std::uint32_t limit = std::min(static_cast<std::uint32_t>(share), change.policy.max_nodes);
  if (change.displaced.size() <= limit) return std::nullopt;
  const std::vector<std::string_view> names(change.displaced.begin(), change.displaced.end());
  return Objection{
      .message = fmt::format("{} of {} would be removed or moved, and the limit is {}",
                             names.size(), counted(change.node_count, "node"), limit),
      .details = {fold_briefly(names, change.after.release)},
      .help =
          "check that the inventory is whole; apply.max_share and apply.max_nodes set the limit"};
}

}  // namespace

const Guard guards::many_nodes{
    .name = "many-nodes", .binds_rollback = false, .check = check_many_nodes};

}  // namespace slurmtopo::apply
