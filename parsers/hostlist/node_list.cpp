#include "parsers/hostlist/node_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/error.hpp"
#include "model/base/limits.hpp"
#include "model/base/text.hpp"
#include "model/cluster/feature_index.hpp"
#include "model/releases/syntax.hpp"
#include "model/topology/resolved.hpp"

namespace slurmtopo {
namespace {

NodeList sorted_by_definition(Text text, const NodeSet& nodes, const Cluster& cluster) {
  const NodeSet all = cluster.all_nodes();
  return {.text = text, .defined = nodes & all, .undefined = nodes - all};
}

/// The blocks, switches, rings or toruses of the default topology.
struct DefaultUnits {
  explicit DefaultUnits(const Cluster& cluster) : around(cluster.names.size()) {
    const auto topologies = cluster.loaded_topologies();
    if (topologies.empty()) return;
    for (const ResolvedUnit& unit : resolve(cluster, *topologies.front()).units) {
      named.try_emplace(unit.name, &unit.nodes);
      if (unit.level > 0) continue;
      for (const NodeId node : unit.nodes) around[node].push_back(&unit.nodes);
    }
  }

  std::unordered_map<std::string_view, const NodeSet*> named;
  /// For each node, its blocks or leaves.
  std::vector<std::vector<const NodeSet*>> around;
};

struct UnitsByName {
  explicit UnitsByName(const Cluster& cluster) {
    for (const Topology* topology : cluster.loaded_topologies()) {
      for (const ResolvedUnit& unit : resolve(cluster, *topology).units) {
        const auto node = cluster.names.find(unit.name);
        const bool is_node = node && (cluster.is_defined(*node) || unit.nodes.contains(*node));
        if (!is_node) nodes.try_emplace(unit.name, &unit.nodes);
      }
    }
  }
  std::unordered_map<std::string_view, const NodeSet*> nodes;
};

/// The first node of each `NodeHostname`.
struct NodesByHostname {
  explicit NodesByHostname(const Cluster& cluster) {
    for (const NodeLine& line : cluster.node_lines) {
      const Field* field = line.entry.record->find("NodeHostname");
      if (field == nullptr) continue;
      NodeId node = line.nodes.begin;
      expand_hostlist(field->value, cluster.release, [&](std::string_view name) {
        if (node == line.nodes.end) return;
        if (hostnames.intern(name) == nodes.size()) nodes.push_back(node);
        ++node;
      });
    }
  }

  NodeNames hostnames;
  std::vector<NodeId> nodes;
};

/// Whether `next` is `name` with its last number raised by one, as in n09 and n10.
bool counts_on(std::string_view name, std::string_view next) {
  std::size_t nines = 0;
  while (nines < name.size() && name[name.size() - 1 - nines] == '9') ++nines;
  const std::size_t rest = name.size() - nines;
  const bool carries = rest > 0 && is_digit(name[rest - 1]);
  if (!carries && nines == 0) return false;
  const std::size_t stem = carries ? rest - 1 : rest;
  return next.size() == stem + 1 + nines && next.starts_with(name.substr(0, stem)) &&
         next[stem] == (carries ? name[stem] + 1 : '1') &&
         next.find_first_not_of('0', stem + 1) == std::string_view::npos;
}

}  // namespace

NodeId NodeListReader::count_successors(NodeId node, std::uint64_t most) {
  // A rack is quicker looked up name by name than all nodes are compared.
  constexpr std::uint64_t short_range = 64;
  const NodeId nodes = cluster_->node_count();
  if (most < short_range || node >= nodes || set_hides_node_) return 0;
  if (successors_.size() != nodes) {
    successors_.assign(nodes, 0);
    for (NodeId next = nodes - 1; next > 0; --next) {
      if (counts_on(cluster_->names[next - 1], cluster_->names[next]))
        successors_[next - 1] = successors_[next] + 1;
    }
  }
  return static_cast<NodeId>(std::min<std::uint64_t>(successors_[node], most));
}

bool NodeListReader::expand(Text hostlist, const HostVisitor& visit) {
  HostlistSummary summary;
  try {
    summary = expand_hostlist(hostlist.value, cluster_->release, visit);
  } catch (const Error& too_many) {
    throw Error(fmt::format("{}: {}", cluster_->sources.place(hostlist.span), too_many.what()),
                too_many.help());
  }
  return take(hostlist, std::move(summary));
}

bool NodeListReader::take(Text hostlist, HostlistSummary summary) {
  expanded_ += summary.count;
  if (expanded_ > limits::expanded_names) {
    throw Error(fmt::format("{}: the hostlists of this config add up to more than {}",
                            cluster_->sources.place(hostlist.span),
                            counted(limits::expanded_names, "name")),
                "name long lists once, in a NodeSet");
  }
  if (!summary.fault) return true;
  auto& [kind, part, message, help] = *summary.fault;
  const Span span = Field{.value = hostlist.value, .span = hostlist.span}.span_of(part);
  if (kind == HostlistFault::Kind::too_large) {
    throw Error(fmt::format("{}: {}", cluster_->sources.place(span), message), help);
  }
  const bool is_read = kind == HostlistFault::Kind::mangled;
  cluster_->problems.push_back(
      {is_read ? Problem::Kind::mangled_hostlist : Problem::Kind::bad_hostlist, span,
       std::move(message), std::move(help)});
  return is_read;
}

NodeId NodeListReader::node_named(std::string_view name) {
  const NodeId node = cluster_->names.intern(name);
  if (cluster_->is_defined(node)) return node;
  // Slurm takes every name for a lone node called localhost.
  if (cluster_->node_count() == 1 && cluster_->names[0] == "localhost") return 0;
  const auto& aliases = cluster_->derived<NodesByHostname>();
  const auto alias = aliases.hostnames.find(name);
  return alias ? aliases.nodes[*alias] : node;
}

NodeList NodeListReader::read(Text hostlist) {
  NodeSetUnion nodes;
  // A range mostly follows the order of slurm.conf, which spares all but its first name a look-up.
  NodeId next = 0;
  const bool is_valid = expand(hostlist, [&](std::string_view name) {
    const bool is_feature = name.starts_with("feature{") && cluster_->slurm_conf &&
                            cluster_->release.has(behaviour::hostlist_functions);
    if (const auto called = is_feature ? call_hostlist_function(name, *cluster_) : std::nullopt) {
      nodes.add(*called);
      return;
    }
    if (next >= cluster_->node_count() || cluster_->names[next] != name) next = node_named(name);
    nodes.add(next++);
  });
  NodeList list = sorted_by_definition(hostlist, nodes.result(), *cluster_);
  list.is_valid = is_valid;
  return list;
}

NodeList NodeListReader::read_ring(Text hostlist) {
  NodeList list = read(hostlist);
  if (!list.is_valid) cluster_->problems.back().kind = Problem::Kind::mangled_hostlist;
  return list;
}

std::vector<std::string_view> NodeListReader::read_names(Text hostlist) {
  std::vector<std::string_view> names;
  expand(hostlist, [&](std::string_view name) {
    names.push_back(cluster_->sources.keep(std::string(name)));
  });
  return names;
}

NodeList NodeListReader::resolve(Text hostlist) {
  if (equal_ignoring_case(hostlist.value, "ALL")) {
    return {.text = hostlist, .defined = cluster_->all_nodes()};
  }
  if (const auto known = resolved_.find(hostlist.value); known != resolved_.end()) {
    NodeList list = known->second;
    list.text = hostlist;
    return list;
  }
  const std::size_t problems_before = cluster_->problems.size();
  NodeSetUnion nodes;
  const auto add = [&](std::string_view name, std::uint64_t following) -> std::uint64_t {
    if (const auto set = sets_.find(name); set != sets_.end()) {
      // Slurm calls the functions of a NodeSet only for a list that has one of its own.
      const std::string_view members = set->second.text.value;
      if (is_hostlist_function(members) && !is_hostlist_function(hostlist.value)) {
        expand_hostlist(members, cluster_->release, [&](std::string_view member) {
          nodes.add(cluster_->names.intern(member));
        });
      } else {
        nodes.add(set->second.written());
      }
      return 0;
    }
    const bool is_call =
        is_hostlist_function(name) && cluster_->release.has(behaviour::hostlist_functions);
    if (const auto called = is_call ? call_hostlist_function(name, *cluster_) : std::nullopt) {
      nodes.add(*called);
      return 0;
    }
    const NodeId node = cluster_->names.intern(name);
    const NodeId more = count_successors(node, following);
    nodes.add(NodeSet::Run{node, node + 1 + more});
    return more;
  };
  const bool is_valid =
      take(hostlist, expand_hostlist_runs(hostlist.value, cluster_->release, add));
  NodeList list = sorted_by_definition(hostlist, nodes.result(), *cluster_);
  list.is_valid = is_valid;
  if (cluster_->problems.size() == problems_before) resolved_.emplace(hostlist.value, list);
  return list;
}

void NodeListReader::define_set(std::string_view name, const NodeList& nodes) {
  sets_.try_emplace(name, nodes);
  set_hides_node_ |= cluster_->find_node(name).has_value();
  if (!resolved_.empty()) resolved_ = {};
}

const NodeSet* nodes_of_unit(std::string_view name, const Cluster& cluster) {
  const auto& units = cluster.derived<UnitsByName>().nodes;
  const auto unit = units.find(name);
  return unit == units.end() ? nullptr : unit->second;
}

std::optional<NodeSet> call_hostlist_function(std::string_view call, const Cluster& cluster) {
  const std::size_t open = call.find('{');
  const std::size_t close = call.find('}', open);
  if (close == std::string_view::npos) return std::nullopt;
  const std::string_view function = call.substr(0, open);
  const std::string_view argument = call.substr(open + 1, close - open - 1);
  if (function == "feature") {
    const NodeSet* nodes = cluster.derived<FeatureIndex>().find(argument);
    return nodes != nullptr ? *nodes : NodeSet{};
  }
  if (!consults_topology(call, cluster.release)) return std::nullopt;
  const auto& units = cluster.derived<DefaultUnits>();
  if (!function.ends_with("with")) {
    const auto unit = units.named.find(argument);
    return unit != units.named.end() ? std::optional(*unit->second) : std::nullopt;
  }
  const auto node = node_of_call(call, cluster);
  if (!node) return std::nullopt;
  NodeSetUnion nodes;
  nodes.add(*node);
  for (const NodeSet* unit : units.around[*node]) nodes.add(*unit);
  return nodes.result();
}

}  // namespace slurmtopo
