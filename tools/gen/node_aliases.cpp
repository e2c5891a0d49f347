#include "tools/gen/node_aliases.hpp"

#include "parsers/hostlist/hostlist.hpp"

namespace slurmtopo::gen {

std::string_view short_host_name(std::string_view name) {
  if (name.find_first_not_of("0123456789.") == std::string_view::npos) return name;
  return name.substr(0, name.find('.'));
}

NodeAliases::NodeAliases(const Cluster& cluster) {
  whole_.reserve(cluster.node_count());
  for (const NodeId node : cluster.all_nodes()) add(cluster.names[node], node);
  for (const NodeLine& line : cluster.node_lines) {
    for (const Key key : {Key("NodeHostname"), Key("NodeAddr")}) {
      const std::string_view aliases = line.entry.value(key);
      // Otherwise the nodes share a host, or the line repeats a name: no alias is one node's.
      if (aliases.empty() ||
          check_hostlist(aliases, cluster.release).count != line.nodes.end - line.nodes.begin) {
        continue;
      }
      NodeId node = line.nodes.begin;
      expand_hostlist(aliases, cluster.release,
                      [&](std::string_view alias) { add(alias, node++); });
    }
  }
}

void NodeAliases::add(std::string_view alias, NodeId node) {
  const auto enter = [node](Index& index, std::string_view name) {
    auto& owner = index.try_emplace(to_lower(name), node).first->second;
    if (owner != node) owner.reset();
  };
  enter(whole_, alias);
  if (short_host_name(alias) != alias) enter(shortened_, short_host_name(alias));
}

std::optional<NodeId> NodeAliases::find(std::string_view name) const {
  if (const auto found = whole_.find(to_lower(name)); found != whole_.end()) return found->second;
  // Two names with different domains are two hosts.
  const std::string_view short_name = short_host_name(name);
  const Index& index = short_name == name ? shortened_ : whole_;
  const auto found = index.find(to_lower(short_name));
  return found == index.end() ? std::nullopt : found->second;
}

}  // namespace slurmtopo::gen
