#include <fmt/format.h>

#include "tools/apply/guard.hpp"

namespace slurmtopo::apply {
namespace {

std::optional<Objection> check_new_errors(const PlannedChange& change) {
  if (change.added_errors.empty()) return std::nullopt;
  return Objection{.message = fmt::format("the result has {} that the deployed config has not",
                                          counted(change.added_errors.size(), "error")),
                   .findings = change.added_errors,
                   .help = "mend what is shown above"};
}

}  // namespace

const Guard guards::new_errors{
    .name = "new-errors", .binds_rollback = false, .check = check_new_errors};

}  // namespace slurmtopo::apply
