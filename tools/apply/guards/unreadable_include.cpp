#include "tools/apply/guard.hpp"

namespace slurmtopo::apply {
namespace {

/// lint gives an Include outside the directory the benefit of the doubt; here it must be there.
std::optional<Objection> check_unreadable_include(const PlannedChange& change) {
  if (change.live == nullptr) return std::nullopt;
  Objection objection{.message = "an Include cannot be read here, so the result cannot be checked",
                      .help = "create the file, or run apply on the controller's host as root"};
  for (const Problem& problem : change.after.problems) {
    const bool is_loaded =
        change.after.slurm_conf && change.after.slurm_conf->holds(problem.span.file);
    if (problem.kind == Problem::Kind::unreadable_include && is_loaded) {
      objection.details.push_back(problem.message);
    }
  }
  if (objection.details.empty()) return std::nullopt;
  return objection;
}

}  // namespace

const Guard guards::unreadable_include{.needs_reconfigure = true,
                                       .check = check_unreadable_include};

}  // namespace slurmtopo::apply
