#include "tools/gen/cut_input.hpp"

#include <fmt/format.h>

#include <unordered_map>
#include <vector>

#include "model/base/error.hpp"
#include "model/base/text.hpp"
#include "tools/gen/roster.hpp"

namespace slurmtopo::gen {

CutInputGuard::CutInputGuard(const DraftTopology& deployed, const Members& members) {
  const NodeSet deployed_nodes = nodes_in(deployed);
  NodeSetUnion nodes;
  for (const auto& [node, host] : members.all) {
    if (!host.may_be_cut || !deployed_nodes.contains(node)) continue;
    nodes.add(node);
    if (first_ == nullptr) first_ = &host;
  }
  nodes_ = nodes.result();
  if (first_ != nullptr) before_ = places_in(deployed);
}

CutInputGuard::Places CutInputGuard::places_in(const DraftTopology& topology) const {
  Places places;
  std::unordered_multimap<std::string_view, std::string_view> parents;
  std::vector<std::string_view> reached;
  for (const DraftUnit& unit : topology.units) {
    // The switch of --root is not from the inventory.
    for (const std::string& child : unit.children) {
      if (unit.source_id != "/") parents.emplace(child, unit.name);
    }
    if (NodeSet own = unit.nodes & nodes_; !own.empty()) {
      places.emplace(unit.name, std::move(own));
      reached.emplace_back(unit.name);
    }
  }
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (auto [parent, end] = parents.equal_range(reached[next]); parent != end; ++parent) {
      if (places.try_emplace(std::string(parent->second)).second) reached.push_back(parent->second);
    }
  }
  return places;
}

void CutInputGuard::check(const DraftTopology& result) const {
  if (first_ == nullptr || places_in(result) == before_) return;
  throw Error(
      fmt::format(
          "{}: the last line would move {}, but it has no line break, so the file may be truncated",
          first_->place.file, quote(first_->name)),
      "save or fetch the file again; if it is complete, end it with a line break");
}

}  // namespace slurmtopo::gen
