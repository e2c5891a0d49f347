#include "tools/apply/guard.hpp"

namespace slurmtopo::apply {
namespace {

std::optional<Objection> check_pending_edits(const PlannedChange& change) {
  const auto pending = change.loaded_differences(LiveDifference::Cause::pending_edit);
  if (pending.empty()) return std::nullopt;
  return Objection{.message =
                       "slurm.conf was edited since the controller read it, and a reconfigure "
                       "would load that too",
                   .details = describe(pending, change.after.release),
                   .help = "ask whoever edited it to load or undo the edits"};
}

}  // namespace

const Guard guards::pending_edits{
    .name = "pending-edits", .needs_reconfigure = true, .check = check_pending_edits};

}  // namespace slurmtopo::apply
