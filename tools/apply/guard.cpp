#include "tools/apply/guard.hpp"

#include <array>

namespace slurmtopo::apply {

std::span<const Guard* const> all_guards() {
  using namespace guards;
  static constexpr std::array list{&fatal_result,      &unreadable_include,
                                   &self_placed_nodes, &needs_restart,
                                   &kept_partitions,   &new_errors,
                                   &many_nodes,        &jobs,
                                   &live_edits,        &pending_edits,
                                   &plugin_change,     &state_loss,
                                   &managed_file,      &distribution,
                                   &upgrade,           &repeat,
                                   &later_edits,       &paths};
  return list;
}

std::vector<std::string_view> guard_names() {
  std::vector<std::string_view> names;
  for (const Guard* guard : all_guards()) {
    if (!guard->name.empty()) names.push_back(guard->name);
  }
  return names;
}

}  // namespace slurmtopo::apply
