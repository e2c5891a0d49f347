#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "parsers/hostlist/fold.hpp"
#include "tools/output/json_text.hpp"
#include "tools/output/views/effective_values.hpp"
#include "tools/output/wrap.hpp"

namespace slurmtopo::views {
namespace {

/// How many lines define the nodes of a group, beside the first.
std::size_t more_lines_of(const Cluster& cluster, const ValueGroup& group) {
  std::set<std::uint32_t> lines;
  for (const NodeId node : group.nodes) lines.insert(cluster.line_of_node[node]);
  return lines.empty() ? 0 : lines.size() - 1;
}

std::string origin_text(const Cluster& cluster, const ShownValue& item) {
  if (item.is_live) return "from the controller";
  const std::string text = item.span.known() ? short_place(cluster, item.span) : "default";
  return printable(item.note.empty() ? text : fmt::format("{}; {}", text, item.note));
}

std::string group_text(const Cluster& cluster, const ValueGroup& group, bool shows_all,
                       Palette palette) {
  constexpr std::size_t origin_column = 42;
  std::string text;
  for (const ShownValue& item : group.values) {
    if (item.value.empty() && item.note.empty() && !item.span.known() && !shows_all) continue;
    const std::string setting =
        fmt::format("  {}={}", item.key, item.value.empty() ? "(none)" : printable(item.value));
    text += fmt::format("{:{}}  {}\n", setting, origin_column,
                        palette.paint(Tone::faint, "# " + origin_text(cluster, item)));
  }
  return text;
}

std::string memberships_text(const Cluster& cluster, const ValueGroup& group) {
  const auto listed = [](const std::vector<std::string_view>& names) {
    return names.empty() ? "none" : printable(fmt::to_string(fmt::join(names, ", ")));
  };
  constexpr std::size_t indent = 14;
  std::string text = wrap("  Partitions: ", listed(group.partitions), indent);
  if (!group.node_sets.empty()) text += wrap("  NodeSets:   ", listed(group.node_sets), indent);
  if (group.gpus > 0) text += fmt::format("  GPUs:       {}\n", group.gpus);
  if (!group.racks.empty())
    text += wrap("  Rack:       ", fold_briefly(group.racks, cluster.release), indent);
  if (const std::size_t more = more_lines_of(cluster, group); more > 0) {
    text += fmt::format("  Lines:      shown for {}; {} similar\n",
                        printable(cluster.names[group.nodes.front()]),
                        counted(more, "more line is", "more lines are"));
  }
  return text;
}

Json value_json(const Cluster& cluster, const ShownValue& item) {
  Json json = json_object(6);
  const bool is_set = item.span.known();
  json["key"] = item.key;
  json["value"] = item.value.empty() ? Json() : Json(item.value);
  json["file"] = is_set ? Json(cluster.sources[item.span.file].path.native()) : Json();
  json["line"] =
      is_set ? Json(cluster.sources.position(item.span.file, item.span.begin).line) : Json();
  if (item.is_live || !item.note.empty())
    json["note"] = item.is_live ? "from the controller" : item.note;
  return json;
}

/// Of all the groups, each once.
Json names_in(std::span<const ValueGroup> groups,
              std::vector<std::string_view> ValueGroup::* list) {
  std::set<std::string_view> seen;
  Json names = Json::array();
  for (const ValueGroup& group : groups) {
    for (const std::string_view name : group.*list) {
      if (seen.insert(name).second) names.push_back(name);
    }
  }
  return names;
}

}  // namespace

std::string values_text(const Cluster& cluster, ValueOwner owner,
                        std::span<const ValueGroup> groups, Palette palette) {
  constexpr std::size_t few = 8;
  std::string text;
  for (const ValueGroup& group : groups) {
    std::string heading = printable(group.name);
    if (owner == ValueOwner::partition) heading.insert(0, "Partition ");
    if (group.nodes.size() > 1)
      heading += fmt::format(" ({})", counted(group.nodes.size(), "node"));
    text += fmt::format("{}{}\n", text.empty() ? "" : "\n", palette.paint(Tone::strong, heading));
    if (owner == ValueOwner::nodes) text += memberships_text(cluster, group);
    text += group_text(cluster, group, group.values.size() <= few, palette);
  }
  return text;
}

std::string values_json(const Cluster& cluster, ValueOwner owner,
                        std::span<const ValueGroup> groups) {
  Json report = json_object(6);
  report["slurm_version"] = cluster.release.name();
  Json& values = report["values"] = Json::array();
  for (const ValueGroup& group : groups) {
    for (const ShownValue& item : group.values) {
      Json& json = values.emplace_back(value_json(cluster, item));
      if (owner != ValueOwner::file)
        json[owner == ValueOwner::nodes ? "nodes" : "partition"] = group.name;
    }
  }
  if (owner != ValueOwner::nodes) return json_text(report);
  report["partitions"] = names_in(groups, &ValueGroup::partitions);
  report["node_sets"] = names_in(groups, &ValueGroup::node_sets);
  report["racks"] = names_in(groups, &ValueGroup::racks);
  Json& alike = report["groups"] = Json::array();
  for (const ValueGroup& group : groups) {
    alike.push_back({{"nodes", group.name},
                     {"partitions", group.partitions},
                     {"node_sets", group.node_sets},
                     {"gpus", group.gpus},
                     {"racks", group.racks}});
  }
  return json_text(report);
}

}  // namespace slurmtopo::views
