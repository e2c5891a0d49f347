#include "parsers/gres/gres_setups.hpp"

#include <algorithm>
#include <map>

#include "model/base/node_groups.hpp"
#include "model/gpu/node_gres.hpp"
#include "parsers/gres/gres_conf.hpp"
#include "parsers/gres/gres_line.hpp"
#include "parsers/hardware/node_captures.hpp"

namespace slurmtopo {
namespace {

void group_by_definition(const Cluster& cluster, NodeGroups& groups) {
  using Definition = std::tuple<CpuLayout, bool, std::array<std::string_view, 4>>;
  std::map<Definition, std::uint64_t> traits;
  for (const NodeKind& kind : cluster.node_kinds) {
    const Entry& entry = kind.entry;
    const Definition definition{kind.layout,
                                kind.state == NodeState::cloud,
                                {entry.value("Gres"), entry.value("RestrictedCoresPerGPU"),
                                 entry.value("CoreSpecCount"), entry.value("CpuSpecList")}};
    // Counted down, so that no line of gres.conf gives an undefined node the same trait.
    const std::uint64_t trait = traits.try_emplace(definition, ~traits.size()).first->second;
    for (const NodeId node : kind.nodes) groups.give(node, trait);
  }
}

template <class Facts>
void group_by_capture(const std::vector<const Capture<Facts>*>& by_node,
                      const std::vector<Capture<Facts>>& captures, NodeGroups& groups) {
  for (NodeId node = 0; node < by_node.size(); ++node) {
    groups.give(node, by_node[node] != nullptr ? by_node[node] - captures.data() + 1 : 0);
  }
}

std::vector<NodeSet> alike_nodes(const Cluster& cluster, const GresRecords& records) {
  const bool may_have_others = !cluster.knows_all_nodes || cluster.has_dynamic_nodes();
  // One more stands for the undefined nodes that no line names.
  const NodeId count = may_have_others ? records.name_count + 1 : cluster.node_count();
  NodeGroups groups(count);
  group_by_definition(cluster, groups);
  if (const auto& hardware = cluster.site.hardware) {
    const auto& captures = cluster.derived<NodeCaptures>();
    group_by_capture(captures.gpu_matrices, hardware->gpu_matrices, groups);
    group_by_capture(captures.cpu_tables, hardware->cpu_tables, groups);
  }
  for (const GresRecords::Item& item : records.items) {
    for (const NodeId node : item.nodes) {
      if (node < count) groups.give(node, item.content);
    }
  }
  return groups.result();
}

void describe_nodes(const Cluster& cluster, GresSetup& setup) {
  const NodeId first = setup.nodes.front();
  if (!cluster.is_defined(first)) {
    setup.nodes = {};
    return;
  }
  setup.node_line = &cluster.line_of(first);
  setup.layout = cluster.kind_of(first).layout;
  setup.is_cloud = cluster.node_kinds[setup.node_line->kind].state == NodeState::cloud;
  if (!cluster.site.hardware) return;
  const auto& captures = cluster.derived<NodeCaptures>();
  setup.matrix = captures.gpu_matrices[first];
  if (setup.matrix == nullptr) return;
  const auto* table = captures.cpu_tables[first];
  setup.affinity =
      gpu_affinity(setup.matrix->facts, table != nullptr ? &table->facts : nullptr, setup.layout);
}

/// A node's own `AutoDetect` beats the file's.
const Field* detector_in_force(const GresSetup& setup, const Field* for_all,
                               const Release& release) {
  const auto is_known = [&release](const Field* field) {
    return field != nullptr && !detector_of(field->value, release).empty();
  };
  const auto own = std::ranges::find_if(setup.lines, [&is_known](const GresLine* line) {
    return line->record->is("NodeName") && is_known(line->autodetect);
  });
  const Field* field = own != setup.lines.end() ? (*own)->autodetect : for_all;
  return is_known(field) && detector_of(field->value, release) != "off" ? field : nullptr;
}

std::vector<GresSupply> supplies_of(const Cluster& cluster, const GresSetup& setup) {
  const auto& gres = cluster.derived<NodeGres>();
  std::map<std::string_view, GresSupply> by_name;
  if (setup.node_line != nullptr) {
    for (const Gres& item : gres.of(cluster.node_kinds[setup.node_line->kind])) {
      auto& wanted = by_name[item.name].wanted;
      const auto same = std::ranges::find(wanted, item.type, &Gres::type);
      if (same != wanted.end()) {
        same->count += item.count;
      } else if (item.count > 0) {
        wanted.push_back(item);
      }
    }
  }
  for (const GresLine* line : setup.lines) {
    if (line->name == nullptr) continue;
    if (const auto name = gres.declared_as(line->name->value)) by_name[*name].lines.push_back(line);
  }
  std::vector<GresSupply> supplies;
  for (auto& [name, supply] : by_name) {
    supply.name = name;
    supply.match();
    supplies.push_back(std::move(supply));
  }
  return supplies;
}

bool has_any_gres(const Cluster& cluster) {
  return cluster.gres_conf || cluster.site.hardware ||
         std::ranges::any_of(cluster.node_kinds, [](const NodeKind& kind) {
           return kind.entry.find("Gres") != nullptr ||
                  kind.entry.find("RestrictedCoresPerGPU") != nullptr;
         });
}

}  // namespace

GresSetups::GresSetups(const Cluster& cluster) {
  if (!has_any_gres(cluster)) return;
  const auto& records = cluster.derived<GresRecords>();
  const auto line_of = [&](const GresRecords::Item& item) {
    const auto [line, is_new] = lines.try_emplace(&item.record);
    if (is_new) line->second = read_gres_line(item.record, cluster.release);
    line->second.twins = records.twins[item.content];
    return &line->second;
  };
  std::vector<const GresLine*> for_all;
  for (const GresRecords::Item& item : records.items) {
    if (item.is_for_all()) for_all.push_back(line_of(item));
  }
  for (NodeSet& nodes : alike_nodes(cluster, records)) {
    all.push_back({.nodes = std::move(nodes), .lines = for_all});
  }
  // The lines of its first node speak for a setup.
  std::vector<GresSetup*> led_by(records.name_count + 1);
  for (GresSetup& setup : all) led_by[setup.nodes.front()] = &setup;
  for (const GresRecords::Item& item : records.items) {
    for (const NodeId node : item.nodes) {
      if (led_by[node] != nullptr) led_by[node]->lines.push_back(line_of(item));
    }
  }
  for (GresSetup& setup : all) {
    describe_nodes(cluster, setup);
    setup.detector = detector_in_force(setup, records.autodetect, cluster.release);
    setup.supplies = supplies_of(cluster, setup);
  }
}

}  // namespace slurmtopo
