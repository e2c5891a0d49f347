#include "lint/rules/topology/shared/misnamed_nodes.hpp"

#include <string>

namespace slurmtopo::lint {
namespace {

std::string_view without_domain(std::string_view name) { return name.substr(0, name.find('.')); }

/// The same for all names that differ only in padding, case or domain.
std::string loose_spelling(std::string_view name) {
  std::string loose;
  const std::string_view host = without_domain(name);
  for (std::size_t at = 0; at < host.size(); ++at) {
    const bool is_padding = host[at] == '0' && at + 1 < host.size() && is_digit(host[at + 1]) &&
                            (loose.empty() || !is_digit(loose.back()));
    if (!is_padding) loose += to_lower(host[at]);
  }
  return loose;
}

Misnaming misnaming_between(std::string_view written, std::string_view defined) {
  if (equal_ignoring_case(written, defined)) return Misnaming::letter_case;
  return equal_ignoring_case(without_domain(written), without_domain(defined)) ? Misnaming::domain
                                                                               : Misnaming::padding;
}

}  // namespace

MisnamedNodes::MisnamedNodes(const Cluster& cluster, const ResolvedTopology& resolved) {
  const NodeSet undefined = union_of(resolved.written->units,
                                     [](const WrittenUnit& unit) { return unit.nodes.undefined; });
  if (undefined.empty()) return;

  // A node that the topology has already cannot be the one that was meant.
  std::unordered_map<std::string, NodeId> uncovered;
  for (const NodeId node : cluster.all_nodes() - resolved.assigned) {
    uncovered.try_emplace(loose_spelling(cluster.names[node]), node);
  }
  std::unordered_map<std::string_view, const NodeSet*> sets;
  for (const NamedNodeSet& set : cluster.node_sets) sets[set.name.value] = &set.nodes.defined;

  NodeSetUnion all_meant;
  for (const NodeId id : undefined) {
    const std::string_view name = cluster.names[id];
    Guess found;
    if (equal_ignoring_case(name, "ALL")) {
      found = {Misnaming::all, cluster.all_nodes()};
    } else if (const auto set = sets.find(name); set != sets.end()) {
      found = {Misnaming::node_set, *set->second};
    } else if (const auto near = uncovered.find(loose_spelling(name)); near != uncovered.end()) {
      found.cause = misnaming_between(name, cluster.names[near->second]);
      found.meant.add(near->second);
    } else {
      continue;
    }
    all_meant.add(found.meant);
    guesses_.emplace(id, std::move(found));
  }
  meant_ = all_meant.result();
}

const MisnamedNodes::Guess& MisnamedNodes::guess(NodeId name) const {
  const auto found = guesses_.find(name);
  return found != guesses_.end() ? found->second : no_guess_;
}

}  // namespace slurmtopo::lint
