#include "tools/apply/guard.hpp"

namespace slurmtopo::apply {
namespace {

std::optional<Objection> check_live_edits(const PlannedChange& change) {
  const auto undone = change.loaded_differences(LiveDifference::Cause::live_edit);
  if (undone.empty()) return std::nullopt;
  return Objection{.message = "a reconfigure would undo edits that were made with scontrol",
                   .details = describe(undone, change.after.release),
                   .help =
                       "undo them, or write them into slurm.conf; ReconfigFlags=KeepPartState "
                       "keeps the states of partitions"};
}

}  // namespace

const Guard guards::live_edits{
    .name = "live-edits", .needs_reconfigure = true, .check = check_live_edits};

}  // namespace slurmtopo::apply
