#include "tools/apply/guard.hpp"

namespace slurmtopo::apply {
namespace {

std::optional<Objection> check_repeat(const PlannedChange& change) {
  const auto& failure = change.circumstances.earlier_failure;
  if (failure && !change.writes.empty())
    return Objection{.message = failure->what(), .help = failure->help()};
  if (!change.circumstances.is_stuck || !change.writes.empty()) return std::nullopt;
  return Objection{
      .message = "the controller differs from the files, and reconfiguring it has not helped",
      .help =
          "see what differs with 'slurmtopo diff --live', and why in slurmctld's log; it may read "
          "other files, or need a restart"};
}

}  // namespace

const Guard guards::repeat{.name = "repeat", .needs_reconfigure = true, .check = check_repeat};

}  // namespace slurmtopo::apply
