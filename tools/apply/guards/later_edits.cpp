#include "tools/apply/guard.hpp"

namespace slurmtopo::apply {
namespace {

std::optional<Objection> check_later_edits(const PlannedChange& change) {
  Objection objection{
      .message = "the rollback would also undo edits that were made after that change",
      .help = "undo the change by hand"};
  for (const auto& path : change.circumstances.edited_since) {
    objection.details.push_back(printable(path.native()));
  }
  if (objection.details.empty()) return std::nullopt;
  return objection;
}

}  // namespace

const Guard guards::later_edits{.name = "later-edits", .check = check_later_edits};

}  // namespace slurmtopo::apply
