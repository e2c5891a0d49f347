#include <fmt/format.h>

#include "tools/apply/guard.hpp"

namespace slurmtopo::apply {
namespace {

std::optional<Objection> check_unusable_paths(const PlannedChange& change) {
  const auto& faults = change.circumstances.unusable_paths;
  if (faults.empty()) return std::nullopt;
  return Objection{.message = fmt::format("the config names {} that Slurm could not use",
                                          counted(faults.size(), "path")),
                   .details = faults,
                   .help =
                       "put each in place first, or stage it with the config if it belongs in the "
                       "config directory"};
}

}  // namespace

const Guard guards::paths{.name = "paths", .check = check_unusable_paths};

}  // namespace slurmtopo::apply
