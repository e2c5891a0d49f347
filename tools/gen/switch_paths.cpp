#include "tools/gen/switch_paths.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace slurmtopo::gen {
namespace {

/// The nearest switch below `level` that the host's record names.
std::string_view switch_below(const Host& host, std::size_t level) {
  while (++level < host.switches.size()) {
    if (!host.switches[level].empty()) return host.switches[level];
  }
  return {};
}

void fill_level(std::span<Member> members, std::size_t level) {
  const auto has_gap = [level](const Member& member) {
    return !switch_below(member.host, level).empty() && member.host.switches[level].empty();
  };
  if (std::ranges::none_of(members, has_gap)) return;
  // Empty where a switch has been seen under two parents.
  std::unordered_map<std::string_view, std::string_view> parent_of;
  for (const auto& [node, host] : members) {
    const std::string_view child = switch_below(host, level);
    if (child.empty() || host.switches[level].empty()) continue;
    std::string_view& parent = parent_of.try_emplace(child, host.switches[level]).first->second;
    if (parent != host.switches[level]) parent = {};
  }
  for (Member& member : members) {
    if (has_gap(member)) member.host.switches[level] = parent_of[switch_below(member.host, level)];
  }
}

void qualify_recurring_domains(std::span<Member> members, Inventory& inventory) {
  const auto is_leaf_domain = [](const Host& host) {
    return host.switches.size() > 1 && host.domain == host.switches.back();
  };
  std::unordered_map<std::string_view, const Host*> first_in;
  std::unordered_set<std::string_view> recurring;
  for (const auto& [node, host] : members) {
    if (is_leaf_domain(host) &&
        first_in.try_emplace(host.domain, &host).first->second->switches != host.switches) {
      recurring.insert(host.domain);
    }
  }
  if (recurring.empty()) return;
  for (auto& [node, host] : members) {
    if (is_leaf_domain(host) && recurring.contains(host.domain)) {
      host.domain = inventory.keep(fmt::to_string(fmt::join(host.switches, "/")));
    }
  }
}

}  // namespace

void settle_switch_paths(std::span<Member> members, Inventory& inventory) {
  std::size_t depth = 0;
  for (const Member& member : members) depth = std::max(depth, member.host.switches.size());
  while (depth-- > 0) fill_level(members, depth);
  for (Member& member : members) std::erase(member.host.switches, std::string_view{});
  qualify_recurring_domains(members, inventory);
}

}  // namespace slurmtopo::gen
