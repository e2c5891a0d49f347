#include "tools/diff/topologies.hpp"

#include <algorithm>
#include <set>

#include "parsers/hostlist/fold.hpp"
#include "tools/diff/pairing.hpp"
#include "tools/output/sequences.hpp"

namespace slurmtopo::plan {
namespace {

void compare_properties(const Outline::Properties& before, const Outline::Properties& after,
                        std::vector<ValueChange>& changes) {
  std::map<std::string_view, ValueChange> by_key;
  for (const auto& [key, value] : before) by_key[key].before = value;
  for (const auto& [key, value] : after) by_key[key].after = value;
  for (auto& [key, change] : by_key) {
    if (change.before != change.after) {
      changes.push_back({std::string(key), std::move(change.before), std::move(change.after)});
    }
  }
}

/// From a unit of one outline to a unit of the other; either may be `Pairing::none`.
struct Route {
  std::size_t from = 0;
  std::size_t to = 0;
  auto operator<=>(const Route&) const = default;
};

/// Either outline may be empty, standing for a topology that is not there.
class OutlineComparison {
 public:
  OutlineComparison(const Outline& before, const Outline& after, const Diff& whole,
                    TopologyDiff& diff)
      : before_(&before),
        after_(&after),
        release_(&whole.release),
        pairing_(pair_units(before, after, whole.names.size())),
        diff_(&diff) {}

  void run() {
    const NodeSet covered_before = union_of(before_->units, &Outline::Unit::nodes);
    const NodeSet covered_after = union_of(after_->units, &Outline::Unit::nodes);
    diff_->nodes_added = covered_after - covered_before;
    diff_->nodes_removed = covered_before - covered_after;
    compare_properties(before_->properties, after_->properties, diff_->values);
    compare_units();
    // Under another kind of topology a node has neither kept its place nor left it.
    if (before_->kind != after_->kind) return;
    find_moves();
    if (before_->order_matters || after_->order_matters) find_reordered();
    for (const std::uint32_t level : after_->levels) {
      if (level > 1 && std::ranges::binary_search(before_->levels, level)) find_regrouped(level);
    }
    if (before_->base_size != after_->base_size && !before_->levels.empty() &&
        !before_->properties.contains(block_sizes_property) && diff_->values.empty()) {
      diff_->values.push_back(
          {"base size", std::to_string(before_->base_size), std::to_string(after_->base_size)});
    }
  }

 private:
  [[nodiscard]] std::optional<std::string> folded(const std::set<std::string>& names) const {
    if (names.empty()) return std::nullopt;
    return fold(std::vector<std::string_view>(names.begin(), names.end()), *release_);
  }

  void compare_units() {
    for (std::size_t old = 0; old < before_->units.size(); ++old) {
      if (pairing_.after(old) != Pairing::none) continue;
      const Outline::Unit& unit = before_->units[old];
      diff_->units.push_back(
          {.change = Change::removed, .name = unit.name, .nodes_removed = unit.nodes});
    }
    const auto old_children = renamed_children(*before_, *after_, pairing_);
    const Outline::Unit no_unit;
    for (std::size_t index = 0; index < after_->units.size(); ++index) {
      const Outline::Unit& unit = after_->units[index];
      const std::size_t old = pairing_.before(index);
      const bool is_new = old == Pairing::none;
      const Outline::Unit& was = is_new ? no_unit : before_->units[old];
      GroupChange change{.change = is_new ? Change::added : Change::changed, .name = unit.name};
      if (is_new) change.nodes_added = unit.nodes;
      if (was.name != unit.name) change.old_name = was.name;
      if (unit.children != (is_new ? no_unit.children : old_children[old])) {
        change.values.push_back({"Switches", folded(was.children), folded(unit.children)});
      }
      compare_properties(was.properties, unit.properties, change.values);
      if (is_new || !change.old_name.empty() || !change.values.empty()) {
        diff_->units.push_back(std::move(change));
      }
    }
  }

  /// The nodes of a unit that its partner among `others`, if it has one, lacks.
  static NodeSet without(const Outline::Unit& unit, const Outline& others, std::size_t partner) {
    return partner == Pairing::none ? unit.nodes : unit.nodes - others.units[partner].nodes;
  }

  void find_moves() {
    std::unordered_multimap<NodeId, std::size_t> leaving;
    for (std::size_t old = 0; old < before_->units.size(); ++old) {
      for (const NodeId node : without(before_->units[old], *after_, pairing_.after(old))) {
        leaving.emplace(node, old);
      }
    }
    std::map<Route, NodeSetUnion> routes;
    for (std::size_t index = 0; index < after_->units.size(); ++index) {
      for (const NodeId node : without(after_->units[index], *before_, pairing_.before(index))) {
        const auto left = leaving.extract(node);
        routes[{left ? left.mapped() : Pairing::none, index}].add(node);
      }
    }
    for (const auto& [node, old] : leaving) routes[{old, Pairing::none}].add(node);

    NodeSetUnion changed;
    for (const auto& [route, nodes] : routes) {
      const auto [from, to] = route;
      Move move{.nodes = nodes.result()};
      changed.add(move.nodes);
      if (from != Pairing::none) move.from = before_->units[from].name;
      if (to != Pairing::none) move.to = after_->units[to].name;
      const bool is_whole_unit = from == Pairing::none
                                     ? pairing_.before(to) == Pairing::none
                                     : to == Pairing::none && pairing_.after(from) == Pairing::none;
      if (!is_whole_unit) diff_->moves.push_back(std::move(move));
    }
    diff_->nodes_moved = changed.result() - diff_->nodes_added - diff_->nodes_removed;
  }

  void find_reordered() {
    std::vector<std::size_t> old_places;
    for (std::size_t index = 0; index < after_->units.size(); ++index) {
      // Only leaves give ranks to nodes.
      if (pairing_.before(index) != Pairing::none && after_->units[index].children.empty()) {
        old_places.push_back(pairing_.before(index));
      }
    }
    const std::vector<std::size_t> unmoved = longest_rising(old_places);
    for (std::size_t at = 0; at < old_places.size(); ++at) {
      if (!std::ranges::binary_search(unmoved, at)) {
        diff_->reordered.push_back(after_->units[pairing_.after(old_places[at])].name);
      }
    }
  }

  static std::vector<std::string> names_from(const Outline& outline, std::size_t first,
                                             std::size_t count) {
    std::vector<std::string> names;
    for (std::size_t at = first; at < std::min(first + count, outline.units.size()); ++at) {
      names.push_back(outline.units[at].name);
    }
    return names;
  }

  /// Only blocks that both sides have count: a new one that fills a gap regroups nothing.
  void find_regrouped(std::size_t level) {
    std::vector<std::size_t> kept_of_group((before_->units.size() / level) + 1);
    for (std::size_t old = 0; old < before_->units.size(); ++old) {
      if (pairing_.after(old) != Pairing::none) ++kept_of_group[old / level];
    }
    for (std::size_t first = 0; first < after_->units.size(); first += level) {
      std::multiset<std::size_t> origins;
      for (std::size_t at = first; at < std::min(first + level, after_->units.size()); ++at) {
        if (pairing_.before(at) != Pairing::none) origins.insert(pairing_.before(at) / level);
      }
      if (origins.empty() || (*origins.begin() == *origins.rbegin() &&
                              kept_of_group[*origins.begin()] == origins.size())) {
        continue;
      }
      diff_->regrouped.push_back({level * after_->base_size, names_from(*before_, first, level),
                                  names_from(*after_, first, level)});
    }
  }

  const Outline* before_;
  const Outline* after_;
  const Release* release_;
  Pairing pairing_;
  TopologyDiff* diff_;
};

void add_whole_topology(const Outline& outline, Change change, Diff& diff) {
  const Outline nothing{.kind = outline.kind};
  const bool is_new = change == Change::added;
  TopologyDiff topology{change, outline.name, outline.format, outline.kind};
  OutlineComparison(is_new ? nothing : outline, is_new ? outline : nothing, diff, topology).run();
  diff.topologies.push_back(std::move(topology));
}

void add_if_changed(const Outline& before, const Outline& after, Diff& diff) {
  TopologyDiff topology{Change::changed, after.name, after.format, after.kind};
  OutlineComparison(before, after, diff, topology).run();
  // topology.conf cannot name its topology.
  const bool have_names = before.format == TopologyFormat::yaml && after.format == before.format;
  const auto traits = [have_names](const Outline& outline) {
    return Outline::Properties{{"name", have_names ? outline.name : ""},
                               {"type", std::string(to_string(outline.kind))},
                               {"cluster_default", outline.is_default ? "true" : "false"}};
  };
  compare_properties(traits(before), traits(after), topology.values);
  if (!topology.values.empty() || !topology.units.empty() || !topology.moves.empty() ||
      !topology.reordered.empty()) {
    diff.topologies.push_back(std::move(topology));
  }
}

}  // namespace

void compare_outlines(std::span<const Outline> before, std::span<const Outline> after, Diff& diff) {
  Pairing pairing(before.size(), after.size());
  pairing.pair_by([before](std::size_t index) { return std::string_view(before[index].name); },
                  [after](std::size_t index) { return std::string_view(after[index].name); });
  if (!before.empty() && !after.empty()) pairing.pair(0, 0);
  for (std::size_t index = 0; index < after.size(); ++index) {
    if (const std::size_t old = pairing.before(index); old != Pairing::none) {
      add_if_changed(before[old], after[index], diff);
    } else {
      add_whole_topology(after[index], Change::added, diff);
    }
  }
  for (std::size_t old = 0; old < before.size(); ++old) {
    if (pairing.after(old) == Pairing::none) add_whole_topology(before[old], Change::removed, diff);
  }
}

}  // namespace slurmtopo::plan
