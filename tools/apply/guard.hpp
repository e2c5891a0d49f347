#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/apply/change.hpp"

namespace slurmtopo::apply {

struct Objection {
  /// One line that stands alone.
  std::string message;
  /// A line each.
  std::vector<std::string> details;
  /// In `PlannedChange::after`.
  std::vector<lint::Finding> findings;
  /// The way out, other than --allow.
  std::string help;
};

/// Lives in guards/, in a file named for it.
struct Guard {
  /// For --allow. One with no name cannot be lifted.
  std::string_view name;
  /// It judges the reconfigure, and has no say where only files are written.
  bool needs_reconfigure = false;
  /// Going back must not be harder than the change was, unless it does harm of its own.
  bool binds_rollback = true;
  std::optional<Objection> (*check)(const PlannedChange&) = nullptr;
};

namespace guards {
extern const Guard fatal_result;
extern const Guard unreadable_include;
extern const Guard self_placed_nodes;
extern const Guard needs_restart;
extern const Guard kept_partitions;
extern const Guard new_errors;
extern const Guard many_nodes;
extern const Guard jobs;
extern const Guard live_edits;
extern const Guard pending_edits;
extern const Guard plugin_change;
extern const Guard state_loss;
extern const Guard managed_file;
extern const Guard distribution;
extern const Guard paths;
extern const Guard upgrade;
extern const Guard repeat;
extern const Guard later_edits;
}  // namespace guards

std::span<const Guard* const> all_guards();
/// What --allow takes.
std::vector<std::string_view> guard_names();

}  // namespace slurmtopo::apply
