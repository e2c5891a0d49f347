#include "parsers/conf/slurm_conf.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "model/cluster/feature_index.hpp"
#include "model/cluster/values.hpp"
#include "model/releases/config.hpp"

namespace slurmtopo {
namespace {

using Inherited = std::span<const Field* const>;

bool is_default_line(const Record& record) {
  return equal_ignoring_case(record.head().value, "DEFAULT");
}

/// DEFAULT lines add up, a later value replacing an earlier one.
Inherited add_defaults(Cluster& cluster, Inherited before, const Record& record) {
  // More keys than Slurm has can only be unknown ones, which need not be carried along.
  constexpr std::size_t most_keys = 128;
  auto& defaults = cluster.defaults.emplace_back(before.begin(), before.end());
  const Section section = record.is("NodeName") ? Section::node : Section::partition;
  for (const Field& field : record.fields.subspan(1)) {
    if (!is_inherited(section, field.key)) continue;
    const auto old = std::ranges::find(defaults, field.key, &Field::key);
    if (old != defaults.end()) {
      *old = &field;
    } else if (defaults.size() < most_keys) {
      defaults.push_back(&field);
    }
  }
  return defaults;
}

bool names_the_node(const Field& field) {
  return field.key == "NodeName" || field.key == "NodeAddr" || field.key == "NodeHostname" ||
         field.key == "BcastAddr" || field.key == "Port" || field.key == "Reason";
}

/// These two go by all that makes a `NodeKind`.
struct KindHash {
  std::size_t operator()(const Entry& entry) const {
    std::size_t hash = std::hash<const Field* const*>{}(entry.inherited.data());
    for (const Field& field : entry.record->fields) {
      if (!names_the_node(field)) hash = 31 * hash + std::hash<std::string_view>{}(field.value);
    }
    return hash;
  }
};

struct SameKind {
  bool operator()(const Entry& left, const Entry& right) const {
    return left.inherited.data() == right.inherited.data() &&
           std::ranges::equal(left.record->fields, right.record->fields,
                              [](const Field& a, const Field& b) {
                                return a.key == b.key && (names_the_node(a) || a.value == b.value);
                              });
  }
};

class NodeReader {
 public:
  NodeReader(Cluster& cluster, NodeListReader& lists) : cluster_(&cluster), lists_(&lists) {}

  void take(const Record& record) {
    if (is_default_line(record)) {
      inherited_ = add_defaults(*cluster_, inherited_, record);
      return;
    }
    define({&record, inherited_});
  }

  void define(const Entry& entry) {
    const Record& record = *entry.record;
    const auto line = static_cast<std::uint32_t>(cluster_->node_lines.size());
    const NodeId first = cluster_->node_count();
    const bool is_valid = lists_->expand(record.head().text(), [this, line](std::string_view name) {
      const NodeId node = cluster_->names.intern(name);
      if (cluster_->is_defined(node)) {
        cluster_->repeated_nodes.push_back({node, line});
      } else {
        cluster_->line_of_node.push_back(line);
      }
    });
    if (!is_valid) cluster_->knows_all_nodes = false;
    const NodeSet::Run nodes{first, cluster_->node_count()};
    const std::uint32_t kind = kind_index(entry);
    cluster_->node_kinds[kind].nodes.add(nodes);
    cluster_->node_kinds[kind].lines.push_back(line);
    cluster_->node_lines.push_back({entry, nodes, kind});
  }

 private:
  std::uint32_t kind_index(const Entry& entry) {
    const auto& lines = cluster_->node_lines;
    if (!lines.empty() && SameKind{}(lines.back().entry, entry)) return lines.back().kind;
    const auto [kind, is_new] = kinds_.try_emplace(entry, cluster_->node_kinds.size());
    if (is_new) cluster_->node_kinds.emplace_back(entry);
    return kind->second;
  }

  Cluster* cluster_;
  NodeListReader* lists_;
  Inherited inherited_;
  /// It stores the hashes, so that growing does not read every line again.
  tsl::robin_map<Entry, std::uint32_t, KindHash, SameKind,
                 std::allocator<std::pair<Entry, std::uint32_t>>, true>
      kinds_;
};

/// Whether a line that Slurm refuses may have been meant to define nodes.
bool hides_nodes(const Record& record) {
  constexpr std::array<std::string_view, 1> node_name{"NodeName"};
  if (record.is("NodeName")) return record.is_cut_short && record.fields.size() == 1;
  return record.find("NodeName") != nullptr || closest(record.head().name, node_name);
}

/// slurmctld/read_config.c: _handle_downnodes_line
void read_down_nodes(Cluster& cluster) {
  for (const Record* line : lines_with(cluster, "DownNodes")) {
    const Field* written = line->find("State");
    const auto state = written != nullptr ? parse_node_state(written->value) : NodeState::down;
    if (!state || (written != nullptr && equal_ignoring_case(written->value, "UNKNOWN"))) continue;
    expand_hostlist(line->head().value, cluster.release, [&](std::string_view name) {
      const auto node = cluster.find_node(name);
      if (!node) return;
      cluster.down_nodes[*node] = *state;
      cluster.down_lines[*node] = line;
    });
  }
}

using SetsByName = std::unordered_map<std::string_view, const NodeList*>;

/// A NodeSet can name only the NodeSets further down.
NodeList nodes_of_set(Cluster& cluster, const Record& record, const SetsByName& later,
                      NodeListReader& lists) {
  NodeList list;
  if (const Field* nodes = record.find("Nodes")) {
    const bool all_is_a_name = equal_ignoring_case(nodes->value, "ALL") &&
                               !cluster.release.has(behaviour::node_set_takes_all);
    list = all_is_a_name ? lists.read(nodes->text()) : lists.resolve(nodes->text());
  }
  NodeSetUnion defined;
  NodeSetUnion undefined;
  defined.add(list.defined);
  for (const NodeId name : list.undefined) {
    if (const auto set = later.find(cluster.names[name]); set != later.end()) {
      defined.add(set->second->defined);
      undefined.add(set->second->undefined);
    } else {
      undefined.add(name);
    }
  }
  if (const Field* feature = record.find("Feature")) {
    if (const NodeSet* nodes = cluster.derived<FeatureIndex>().find(feature->value)) {
      defined.add(*nodes);
    }
  }
  list.defined = defined.result();
  list.undefined = undefined.result();
  return list;
}

void read_node_sets(Cluster& cluster, const ConfFile& slurm_conf, NodeListReader& lists) {
  auto& sets = cluster.node_sets;
  for (const Record& record : slurm_conf.records) {
    if (record.is("NodeSet")) sets.push_back({.record = &record, .name = record.head().text()});
  }
  SetsByName later;
  for (std::size_t index = sets.size(); index-- > 0;) {
    NamedNodeSet& set = sets[index];
    set.nodes = nodes_of_set(cluster, *set.record, later, lists);
    later[set.name.value] = &set.nodes;
  }
  for (const NamedNodeSet& set : sets) lists.define_set(set.name.value, set.nodes);
}

}  // namespace

void read_settings_and_nodes(Cluster& cluster, const ConfFile& slurm_conf, NodeListReader& lists) {
  cluster.knows_all_nodes = slurm_conf.is_complete;
  cluster.names.reserve(slurm_conf.records.size());
  cluster.node_lines.reserve(slurm_conf.records.size());
  cluster.node_kinds.reserve(slurm_conf.records.size());
  NodeReader nodes(cluster, lists);
  for (const Record& record : slurm_conf.records) {
    if (hides_nodes(record)) cluster.knows_all_nodes = false;
    if (record.is("NodeName")) {
      nodes.take(record);
    } else {
      cluster.settings[record.head().key] = &record.head();
    }
  }
  for (const Record& record : cluster.dynamic_nodes.records) {
    if (!cluster.find_node(record.head().value)) nodes.define({&record, {}});
  }
  read_down_nodes(cluster);
}

void read_partitions(Cluster& cluster, const ConfFile& slurm_conf, NodeListReader& lists) {
  read_node_sets(cluster, slurm_conf, lists);
  Inherited inherited;
  for (const Record& record : slurm_conf.records) {
    if (!record.is("PartitionName")) continue;
    if (is_default_line(record)) {
      inherited = add_defaults(cluster, inherited, record);
      continue;
    }
    Partition partition{.entry = {&record, inherited}, .name = record.head().text()};
    if (const Field* nodes = partition.entry.find("Nodes")) {
      partition.nodes = lists.resolve(nodes->text());
    }
    partition.state = parse_partition_state(partition.entry.value("State"));
    cluster.partitions.push_back(std::move(partition));
  }
}

}  // namespace slurmtopo
