#include "parsers/topology/readers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

#include "model/releases/syntax.hpp"
#include "model/releases/topology.hpp"

namespace slurmtopo {
namespace {

/// False for a line that Slurm refuses for its keys, which other checks report.
bool is_understood(const Record& record, const Release& release) {
  if (record.is_cut_short) return false;
  if (record.is("BlockSizes")) {
    return record.fields.size() == 1 && release.has(behaviour::block_sizes_key);
  }
  if (record.is("BlockLevels")) {
    return record.fields.size() == 1 && !release.has(behaviour::block_sizes_key);
  }
  const bool is_switch = record.is("SwitchName");
  return (is_switch || record.is("BlockName") || record.is("RingName")) &&
         std::ranges::all_of(record.fields.subspan(1), [is_switch](const Field& field) {
           return field.key == "Nodes" ||
                  (is_switch && (field.key == "Switches" || field.key == "LinkSpeed"));
         });
}

WrittenUnit read_unit(const Record& record, NodeListReader& lists) {
  WrittenUnit result{.name = record.head().text(), .span = record.span};
  if (const Field* nodes = record.find("Nodes")) {
    result.nodes =
        record.is("RingName") ? lists.read_ring(nodes->text()) : lists.read(nodes->text());
  }
  if (!record.is("SwitchName")) return result;
  if (const Field* children = record.find("Switches")) {
    result.children_text = children->text();
    result.children = lists.read_names(children->text());
  }
  if (const auto speed = number_of(record.find("LinkSpeed"))) {
    result.link_speed = static_cast<std::uint32_t>(*speed);
  }
  return result;
}

/// Slurm reads each size up to its first letter that is no digit.
void read_sizes(const Field& field, Topology& topology) {
  topology.sizes.clear();
  topology.sizes_span = field.span;
  for (const std::string_view size : split(field.value)) {
    const auto number = std::strtoll(std::string(size).c_str(), nullptr, 10);
    topology.sizes.push_back({static_cast<std::int32_t>(number), field.span_of(size)});
  }
}

NodeSet nodes_beside(NodeId node, const std::vector<WrittenUnit>& units) {
  NodeSetUnion nodes;
  nodes.add(node);
  for (const WrittenUnit& unit : units) {
    if (unit.nodes.defined.contains(node)) nodes.add(unit.nodes.defined);
  }
  return nodes.result();
}

/// Where a list may call `block{}` or `switch{}` at all, they find the units above it.
void resolve_earlier_units(const Cluster& cluster, std::vector<WrittenUnit>& units) {
  const auto has_call = [](const WrittenUnit& unit) {
    return is_hostlist_function(unit.nodes.text.value);
  };
  if (std::ranges::none_of(units, has_call) ||
      !cluster.release.has(behaviour::hostlist_functions) ||
      cluster.release.has(behaviour::topology_cannot_consult_itself)) {
    return;
  }
  std::unordered_map<std::string, const NodeList*> result_of_call;
  for (WrittenUnit& unit : units) {
    NodeList& list = unit.nodes;
    NodeSet unknown;
    for (const NodeId name : list.undefined) {
      const auto called = result_of_call.find(std::string(cluster.names[name]));
      // In any unit but the last, blockwith{} crashes the controller.
      const auto node =
          &unit == &units.back() ? node_of_call(cluster.names[name], cluster) : std::nullopt;
      if (called != result_of_call.end()) {
        list.defined = list.defined | called->second->defined;
      } else if (node) {
        list.defined = list.defined | nodes_beside(*node, units);
      } else {
        unknown.add(name);
      }
    }
    list.undefined = std::move(unknown);
    if (!list.is_given()) continue;
    for (const std::string_view function : {"block", "switch"}) {
      result_of_call.try_emplace(fmt::format("{}{{{}}}", function, unit.name.value), &list);
    }
  }
}

/// The topology of this kind, begun at `record` if the file has none so far.
Topology& topology_in(TopologyFile& file, TopologyKind kind, const Record& record) {
  const auto found = std::ranges::find(file.topologies, kind, &Topology::kind);
  if (found != file.topologies.end()) return *found;
  return file.topologies.emplace_back(
      Topology{{"default", record.head().name_span()}, {true}, kind, record.span});
}

}  // namespace

TopologyFile read_topology_conf(Cluster& cluster, const ConfFile& lines, NodeListReader& lists) {
  TopologyFile file{.format = TopologyFormat::conf, .file = lines.file};
  const bool has_bad_line = std::ranges::any_of(cluster.problems, [&](const Problem& problem) {
    return problem.kind == Problem::Kind::syntax && lines.holds(problem.span.file);
  });
  if (has_bad_line || !lines.is_complete) file.reading = TopologyFile::Reading::broken;
  const auto add_unit = [&](TopologyKind kind, const Record& record) {
    std::vector<WrittenUnit>& units = topology_in(file, kind, record).units;
    units.reserve(lines.records.size());
    units.push_back(read_unit(record, lists));
  };
  for (const Record& record : lines.records) {
    if (!is_understood(record, cluster.release)) file.reading = TopologyFile::Reading::broken;
    if (record.is("BlockName")) {
      add_unit(TopologyKind::block, record);
    } else if (record.is("BlockSizes")) {
      read_sizes(record.head(), topology_in(file, TopologyKind::block, record));
    } else if (record.is("BlockLevels")) {
      topology_in(file, TopologyKind::block, record).levels = record.head().text();
    } else if (record.is("SwitchName")) {
      add_unit(TopologyKind::tree, record);
    } else if (record.is("RingName")) {
      add_unit(TopologyKind::ring, record);
    }
  }
  for (Topology& topology : file.topologies) {
    if (cluster.knows_all_nodes && topology.kind != TopologyKind::ring) {
      resolve_earlier_units(cluster, topology.units);
    }
  }
  if (file.topologies.size() > 1) file.reading = TopologyFile::Reading::broken;
  return file;
}

}  // namespace slurmtopo
