#include "tools/cli/complete_names.hpp"

#include <fmt/format.h>

#include "lint/engine/rule.hpp"
#include "model/cluster/feature_index.hpp"
#include "parsers/hostlist/hostlist.hpp"
#include "tools/output/views/key_text.hpp"

namespace slurmtopo::commands {
namespace {

class Offers {
 public:
  /// In a list or a constraint, only the last item is completed.
  explicit Offers(std::string_view typed)
      : typed_(typed), done_(typed.substr(0, typed.find_last_of(",|&(") + 1)) {}

  [[nodiscard]] std::string_view last_item() const { return typed_.substr(done_.size()); }

  void add(std::string_view name) {
    if (name.starts_with(last_item()) && !unsafe_name_reason(name)) {
      names.push_back(std::string(done_).append(name));
    }
  }

  void add_call(std::string_view function, std::string_view argument) {
    if (!last_item().starts_with(function.substr(0, last_item().size()))) return;
    const std::string call = fmt::format("{}{{{}}}", function, argument);
    if (call.starts_with(last_item()) && !unsafe_name_reason(argument)) {
      names.push_back(std::string(done_) + call);
    }
  }

  std::vector<std::string> names;

 private:
  std::string_view typed_;
  std::string_view done_;
};

void offer_racks(const Cluster& cluster, Offers& offers) {
  for (const Topology* topology : cluster.loaded_topologies()) {
    for (const WrittenUnit& unit : topology->units) {
      if (unit.children.empty()) offers.add(unit.name.value);
    }
  }
}

void offer_nodes(const Cluster& cluster, Offers& offers) {
  for (const NodeId node : cluster.all_nodes()) offers.add(cluster.names[node]);
  // Calls would bury the plain names, and so wait for their first letter.
  if (offers.last_item().empty()) return;
  offer_racks(cluster, offers);
  if (offers.last_item().find("with") != std::string_view::npos) {
    for (const NodeId node : cluster.all_nodes()) {
      offers.add_call("blockwith", cluster.names[node]);
      offers.add_call("switchwith", cluster.names[node]);
    }
  }
  for (const auto& [name, nodes] : cluster.derived<FeatureIndex>().nodes) {
    offers.add_call("feature", name);
  }
  const auto topologies = cluster.loaded_topologies();
  if (topologies.empty()) return;
  const Topology& topology = *topologies.front();
  if (topology.is_block() || topology.is_tree()) {
    for (const WrittenUnit& unit : topology.units)
      offers.add_call(unit_noun(topology.kind), unit.name.value);
  }
}

void offer_from_config(Completes kind, const Cluster& cluster, Offers& offers) {
  if (kind == Completes::nodes) {
    offer_nodes(cluster, offers);
  } else if (kind == Completes::racks) {
    offer_racks(cluster, offers);
  } else if (kind == Completes::partitions) {
    for (const Partition& partition : cluster.partitions) offers.add(partition.name.value);
  } else if (kind == Completes::node_sets) {
    for (const NamedNodeSet& set : cluster.node_sets) offers.add(set.name.value);
  } else if (kind == Completes::features) {
    for (const auto& [name, nodes] : cluster.derived<FeatureIndex>().nodes) offers.add(name);
  } else if (kind == Completes::topologies) {
    for (const Topology* topology : cluster.loaded_topologies()) offers.add(topology->name.value);
  }
}

}  // namespace

std::vector<std::string> names_to_complete(Completes kind, std::string_view typed,
                                           const Invocation& line) {
  Offers offers(typed);
  if (kind == Completes::keys || kind == Completes::rules_and_keys) {
    for (const lint::Rule* rule : lint::all_rules()) {
      if (kind != Completes::keys) offers.add(rule->id);
    }
    for (const std::string_view name : views::key_names()) offers.add(name);
  } else if (kind == Completes::releases) {
    for (const Version version : known_releases) offers.add(release_name(version));
  } else if (kind != Completes::nothing) {
    offer_from_config(kind, *line.site().read(), offers);
  }
  return std::move(offers.names);
}

}  // namespace slurmtopo::commands
