#include "model/jobs/constraint.hpp"

#include <algorithm>

namespace slurmtopo {
namespace {

NodeSet joined(const NodeSet& left, Constraint::Join join, const NodeSet& right) {
  return join == Constraint::Join::both ? left & right : left | right;
}

/// A node counts for one quota only, so every choice of quotas needs nodes enough between them.
bool can_fill(std::span<const ConstraintMatch::Quota> quotas, const NodeSet& chosen,
              std::uint64_t wanted) {
  if (wanted > chosen.size()) return false;
  if (quotas.empty()) return true;
  const auto& [count, nodes] = quotas.front();
  return can_fill(quotas.subspan(1), chosen | nodes, wanted + count) &&
         can_fill(quotas.subspan(1), chosen, wanted);
}

}  // namespace

bool ConstraintMatch::admits(std::uint32_t node_count) const {
  // The choices double with each quota, so a long list is tried in stretches.
  constexpr std::size_t stretch = 10;
  if (!unknown_features.empty()) return false;
  std::uint64_t counted = 0;
  for (std::size_t index = 0; index < quotas.size(); ++index) {
    counted += quotas[index].count;
    if (index % stretch != 0) continue;
    const auto some = std::span(quotas).subspan(index, std::min(stretch, quotas.size() - index));
    if (!can_fill(some, {}, 0)) return false;
  }
  const std::uint64_t asked = std::max(node_count, 1U);
  const std::uint64_t size = std::max(asked, counted);
  return std::ranges::any_of(pools, [size](const NodeSet& pool) { return pool.size() >= size; });
}

ConstraintMatch match_constraint(const Constraint& constraint, const FeatureLookup& nodes_with,
                                 const NodeSet& candidates) {
  ConstraintMatch match;
  NodeSet outside_brackets = candidates;
  std::vector<NodeSet> choices;
  for (const Constraint::Term& term : constraint.terms) {
    NodeSet nodes = candidates;
    for (const auto& [join, name] : term.features) {
      const NodeSet* owners = nodes_with(name);
      if (owners == nullptr) match.unknown_features.push_back(name);
      nodes = joined(nodes, join, owners != nullptr ? *owners & candidates : NodeSet{});
    }
    if (term.count > 0) {
      match.quotas.push_back({term.count, std::move(nodes)});
    } else if (term.is_in_brackets) {
      choices.push_back(std::move(nodes));
    } else {
      outside_brackets = joined(outside_brackets, term.join, nodes);
    }
  }
  auto& unknown = match.unknown_features;
  std::ranges::sort(unknown);
  unknown.erase(std::ranges::unique(unknown).begin(), unknown.end());

  NodeSetUnion matching;
  for (const NodeSet& choice : choices)
    matching.add(match.pools.emplace_back(choice & outside_brackets));
  for (auto& [count, nodes] : match.quotas) matching.add(nodes = nodes & outside_brackets);
  if (choices.empty()) match.pools.push_back(outside_brackets);
  match.nodes = choices.empty() && match.quotas.empty() ? outside_brackets : matching.result();
  return match;
}

}  // namespace slurmtopo
