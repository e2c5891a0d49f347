#include "tools/gen/matcher.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace slurmtopo::gen {

Matcher::Matcher(std::vector<Identity> deployed)
    : deployed_(std::move(deployed)), is_taken_(deployed_.size()) {
  for (std::uint32_t unit = 0; unit < deployed_.size(); ++unit) {
    const auto& [id, members] = deployed_[unit];
    if (!id.empty()) unit_with_id_.try_emplace(id, unit);
    for (const NodeId member : members) {
      if (member >= unit_with_member_.size()) unit_with_member_.resize(member + 1);
      if (!unit_with_member_[member]) unit_with_member_[member] = unit;
    }
  }
}

std::vector<std::optional<std::size_t>> Matcher::match(std::span<const Identity> groups) {
  std::vector<std::optional<std::size_t>> unit_of(groups.size());
  const auto give = [&](std::size_t group, std::size_t unit) {
    if (unit_of[group] || is_taken_[unit]) return;
    unit_of[group] = unit;
    is_taken_[unit] = true;
  };
  struct Overlap {
    std::uint32_t shared = 0;
    std::size_t group = 0;
    std::size_t unit = 0;
  };
  std::vector<Overlap> overlaps;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const auto same_id = unit_with_id_.find(groups[group].id);
    if (same_id != unit_with_id_.end()) give(group, same_id->second);
    if (unit_of[group]) continue;
    std::map<std::size_t, std::uint32_t> shared_with;
    for (const NodeId member : groups[group].members) {
      if (member < unit_with_member_.size() && unit_with_member_[member])
        ++shared_with[*unit_with_member_[member]];
    }
    for (const auto& [unit, shared] : shared_with) {
      if (deployed_[unit].id.empty() || 2 * shared >= deployed_[unit].members.size()) {
        overlaps.push_back({shared, group, unit});
      }
    }
  }
  std::ranges::sort(overlaps, [](const Overlap& a, const Overlap& b) {
    return std::tie(b.shared, a.group, a.unit) < std::tie(a.shared, b.group, b.unit);
  });
  for (const Overlap& overlap : overlaps) give(overlap.group, overlap.unit);
  return unit_of;
}

}  // namespace slurmtopo::gen
