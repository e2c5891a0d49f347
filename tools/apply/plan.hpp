#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/apply/guard.hpp"
#include "tools/diff/diff.hpp"

namespace slurmtopo::apply {

struct Refusal {
  /// Empty where nothing lifts it.
  std::string_view guard;
  Objection objection;
};

/// What apply would do, and why it must not.
struct Plan {
  /// From the deployed files to the result, without the findings that a refusal has.
  plan::Diff diff;
  /// From the controller to the result, where the controller does not run the deployed topology.
  std::optional<plan::Diff> catching_up;
  std::vector<plan::FileChange> writes;
  bool reconfigures = false;
  std::vector<Refusal> refusals;
  /// The objections that --allow has lifted.
  std::vector<Refusal> waived;
  std::vector<std::string> notes;

  [[nodiscard]] bool has_work() const { return reconfigures || !writes.empty(); }
};

Plan make_plan(const Request& request);

}  // namespace slurmtopo::apply
