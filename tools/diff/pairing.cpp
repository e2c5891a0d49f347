#include "tools/diff/pairing.hpp"

#include <algorithm>
#include <unordered_map>

namespace slurmtopo::plan {
namespace {

bool share_most_nodes(const NodeSet& left, const NodeSet& right) {
  return 2 * (left & right).size() > std::max(left.size(), right.size());
}

/// The only unit that can hold most of `nodes`, by Boyer and Moore's vote.
std::size_t likeliest_unit(const NodeSet& nodes, std::span<const std::size_t> unit_of) {
  std::size_t leader = Pairing::none;
  std::size_t lead = 0;
  for (const NodeId node : nodes) {
    if (lead == 0) leader = unit_of[node];
    lead = unit_of[node] == leader ? lead + 1 : lead - 1;
  }
  return leader;
}

void pair_by_nodes(const Outline& before, const Outline& after, NodeId node_count,
                   Pairing& pairing) {
  std::vector<std::size_t> unit_of(node_count, Pairing::none);
  for (std::size_t index = 0; index < before.units.size(); ++index) {
    if (pairing.after(index) != Pairing::none) continue;
    for (const NodeId node : before.units[index].nodes) unit_of[node] = index;
  }
  for (std::size_t index = 0; index < after.units.size(); ++index) {
    if (pairing.before(index) != Pairing::none) continue;
    const NodeSet& nodes = after.units[index].nodes;
    const std::size_t old = likeliest_unit(nodes, unit_of);
    if (old != Pairing::none && share_most_nodes(before.units[old].nodes, nodes)) {
      pairing.pair(old, index);
    }
  }
}

}  // namespace

Pairing pair_units(const Outline& before, const Outline& after, NodeId node_count) {
  Pairing pairing(before.units.size(), after.units.size());
  if (before.kind != after.kind) return pairing;
  const auto name_in = [](const Outline& outline) {
    return [&outline](std::size_t index) { return std::string_view(outline.units[index].name); };
  };
  Pairing namesakes = pairing;
  namesakes.pair_by(name_in(before), name_in(after));
  for (std::size_t index = 0; index < after.units.size(); ++index) {
    const std::size_t old = namesakes.before(index);
    if (old != Pairing::none &&
        share_most_nodes(before.units[old].nodes, after.units[index].nodes)) {
      pairing.pair(old, index);
    }
  }
  pair_by_nodes(before, after, node_count, pairing);
  pairing.pair_by(name_in(before), name_in(after));

  // A switch that has no nodes of its own is known by its children.
  const auto children = renamed_children(before, after, pairing);
  Pairing parents = pairing;
  parents.pair_by([&children](std::size_t index) { return children[index]; },
                  [&after](std::size_t index) { return after.units[index].children; });
  for (std::size_t old = 0; old < before.units.size(); ++old) {
    if (!children[old].empty() && parents.after(old) != Pairing::none) {
      pairing.pair(old, parents.after(old));
    }
  }
  return pairing;
}

std::vector<std::set<std::string>> renamed_children(const Outline& before, const Outline& after,
                                                    const Pairing& pairing) {
  std::unordered_map<std::string_view, std::string_view> new_names;
  for (std::size_t old = 0; old < before.units.size(); ++old) {
    const std::size_t index = pairing.after(old);
    if (index != Pairing::none && before.units[old].name != after.units[index].name) {
      new_names.emplace(before.units[old].name, after.units[index].name);
    }
  }
  std::vector<std::set<std::string>> children;
  children.reserve(before.units.size());
  for (const Outline::Unit& unit : before.units) {
    std::set<std::string>& renamed = children.emplace_back();
    for (const std::string& child : unit.children) {
      renamed.emplace(new_names.contains(child) ? new_names.at(child) : std::string_view(child));
    }
  }
  return children;
}

}  // namespace slurmtopo::plan
