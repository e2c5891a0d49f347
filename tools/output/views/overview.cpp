#include "tools/output/views/overview.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "model/base/error.hpp"
#include "model/topology/resolved.hpp"
#include "parsers/hostlist/fold.hpp"
#include "parsers/topology/listing.hpp"

namespace slurmtopo::views {
namespace {

void add_aggregates(const ResolvedTopology& layout, std::vector<Unit>& units) {
  // The highest unit so far that holds each block.
  std::vector<std::uint32_t> top(units.size());
  std::iota(top.begin(), top.end(), 0U);
  for (const Aggregate& aggregate : aggregates_of(layout)) {
    const auto index = static_cast<std::uint32_t>(units.size());
    const auto level = std::ranges::find(layout.levels, aggregate.level) - layout.levels.begin();
    ResolvedUnit unit{.name = name_of(aggregate, *layout.written),
                      .nodes = nodes_of(aggregate, layout),
                      .level = static_cast<std::uint32_t>(level)};
    for (std::uint32_t& child : std::span(top).subspan(aggregate.first, aggregate.count)) {
      if (units[child].parents.empty()) {
        units[child].parents.push_back(index);
        unit.children.push_back(child);
      }
      child = index;
    }
    units.push_back({std::move(unit)});
  }
}

std::vector<Unit> all_units(const Cluster& cluster, const ResolvedTopology& topology) {
  if (!topology.unresolved.empty()) {
    const Span name = topology.written->units[topology.unresolved.front()].name.span;
    throw Error(fmt::format("{}: the switches form a cycle", cluster.sources.place(name)),
                "'slurmtopo lint' says more");
  }
  std::vector<Unit> units;
  units.reserve(topology.units.size() + topology.added.size());
  for (const ResolvedUnit& unit : topology.units) units.push_back({unit});
  for (const ResolvedUnit& unit : topology.added) {
    units[unit.parents.front()].children.push_back(static_cast<std::uint32_t>(units.size()));
    units.push_back({unit});
  }
  add_aggregates(topology, units);
  return units;
}

std::uint32_t size_of_most_racks(const Overview& overview) {
  std::map<std::uint32_t, std::size_t> racks_by_size;
  for (const std::uint32_t rack : overview.racks) {
    const std::uint32_t size = overview.units[rack].nodes.size();
    if (2 * ++racks_by_size[size] > overview.racks.size()) return size;
  }
  return 0;
}

/// What the racks of one bundle have in common.
struct Likeness {
  std::vector<std::uint32_t> parents;
  std::uint32_t nodes = 0;
  std::uint32_t marked = 0;
  std::optional<ActivityCounts> activity;

  auto operator<=>(const Likeness&) const = default;
};

/// "12 idle, 6 busy". Empty where no controller was asked.
std::string describe_activity(const Unit& unit) {
  std::string text;
  for (const Activity activity : activities) {
    const std::uint32_t count = unit.activity.value_or(ActivityCounts{})[activity];
    if (count > 0)
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, to_string(activity));
  }
  return text;
}

}  // namespace

Fill fill_of(std::uint32_t size, std::uint32_t usual) {
  if (size == 0) return Fill::empty;
  if (usual == 0 || size == usual) return Fill::full;
  return size < usual ? Fill::short_of_nodes : Fill::spare;
}

std::string_view to_string(Fill fill) {
  constexpr std::array<std::string_view, 4> names{"full", "short", "spare", "empty"};
  return names.at(static_cast<std::size_t>(fill));
}

Overview::Overview(const Cluster& of_cluster, const Topology& of_topology,
                   std::optional<NodeSet> to_mark, const NodeStates& states)
    : cluster(&of_cluster),
      topology(&resolve(of_cluster, of_topology)),
      units(all_units(of_cluster, *topology)),
      marked(std::move(to_mark)),
      is_live(states.is_live) {
  NodeSetUnion covered;
  for (std::uint32_t index = 0; index < units.size(); ++index) {
    Unit& unit = units[index];
    if (marked) unit.marked = unit.nodes & *marked;
    if (!unit.children.empty()) continue;
    racks.push_back(index);
    if (is_live) unit.activity = states.count(unit.nodes);
    covered.add(unit.nodes);
  }
  outside = cluster->all_nodes() - covered.result();
  usual_size = of_topology.is_block() ? topology->base_size : size_of_most_racks(*this);
  for (const auto rack : racks) units[rack].fill = fill_of(units[rack].nodes.size(), usual_size);
}

std::string Overview::count_racks(std::uint64_t count) const {
  if (topology->written->is_tree()) return counted(count, "leaf switch", "leaf switches");
  return counted(count, topology->noun(), units_noun(topology->kind()));
}

std::string Overview::headline() const {
  if (racks.empty()) return "No blocks or switches";
  NodeSetUnion nodes;
  std::map<Fill, std::size_t> fills;
  for (const std::uint32_t rack : racks) {
    nodes.add(units[rack].nodes);
    ++fills[units[rack].fill.value_or(Fill::full)];
  }
  fills.erase(Fill::full);
  std::string text =
      fmt::format("{} in {}", counted(nodes.result().size(), "node"), count_racks(racks.size()));
  if (usual_size > 0) text += fmt::format(" of {}", usual_size);
  for (const auto& [fill, count] : fills) {
    text +=
        fmt::format("{} {} {}", fill == fills.begin()->first ? ":" : ",", count, to_string(fill));
  }
  return text;
}

const Unit* Overview::around_marked() const {
  const Unit* lowest = nullptr;
  for (const Unit& unit : units) {
    if (unit.marked == marked && (lowest == nullptr || unit.level < lowest->level)) lowest = &unit;
  }
  return lowest;
}

std::vector<Bundle> bundle_units(const Overview& overview) {
  std::map<Likeness, std::size_t> first_alike;
  std::vector<std::vector<std::string_view>> names(overview.units.size());
  for (std::size_t index = 0; index < names.size(); ++index) {
    const Unit& unit = overview.units[index];
    std::size_t first = index;
    if (unit.fill && overview.racks.size() > most_racks_in_detail) {
      const Likeness likeness{unit.parents, unit.nodes.size(), unit.marked.size(), unit.activity};
      first = first_alike.try_emplace(likeness, index).first->second;
    }
    names[first].push_back(unit.name);
  }
  std::vector<Bundle> bundles;
  bundles.reserve(names.size());
  for (const std::vector<std::string_view>& alike : names) {
    bundles.push_back({&overview.units[bundles.size()], static_cast<std::uint32_t>(alike.size()),
                       fold_briefly(alike, overview.cluster->release)});
  }
  return bundles;
}

std::string describe_size(const Unit& unit) {
  std::string text = counted(unit.nodes.size(), "node");
  if (unit.fill && unit.fill != Fill::full) text += fmt::format(", {}", to_string(*unit.fill));
  return text;
}

std::string describe(const Bundle& bundle) {
  const Unit& unit = *bundle.unit;
  std::string text = bundle.count > 1 ? fmt::format("{} x ", bundle.count) : "";
  text += describe_size(unit);
  if (const std::string activity = describe_activity(unit); !activity.empty())
    text += fmt::format(" ({})", activity);
  if (!unit.marked.empty()) text += fmt::format(", {} marked", unit.marked.size());
  return text;
}

std::string_view colour_of(const Unit& unit) {
  // Those with the commonest colour blindness can tell them apart.
  constexpr std::array<std::string_view, 4> colours{"#c7e3d4", "#f5a55a", "#7db8f0", "#ffffff"};
  return unit.fill ? colours.at(static_cast<std::size_t>(*unit.fill)) : "#dfe2e7";
}

}  // namespace slurmtopo::views
