#include "parsers/hardware/node_captures.hpp"

#include <fmt/format.h>

#include <map>
#include <unordered_map>

#include "model/base/error.hpp"
#include "model/gpu/node_gres.hpp"
#include "parsers/hostlist/hostlist.hpp"

namespace slurmtopo {
namespace {

std::string_view without_domain(std::string_view host) { return host.substr(0, host.find('.')); }

/// Commands on a node print its host name, which need not be its name in Slurm.
class NodesByHost {
 public:
  explicit NodesByHost(const Cluster& cluster) : cluster_(&cluster) {
    for (const NodeLine& line : cluster.node_lines) {
      NodeId next = line.nodes.begin;
      expand_hostlist(line.entry.value("NodeHostname"), cluster.release,
                      [&](std::string_view host) {
                        if (next < line.nodes.end)
                          by_short_name_[std::string(without_domain(host))].add(next++);
                      });
      for (; next < line.nodes.end; ++next) {
        by_short_name_[std::string(without_domain(cluster.names[next]))].add(next);
      }
    }
  }

  [[nodiscard]] NodeSet find(std::span<const std::string> hosts) const {
    NodeSetUnion nodes;
    for (const std::string& host : hosts) {
      if (const auto node = cluster_->find_node(host)) {
        nodes.add(*node);
      } else if (const auto found = by_short_name_.find(std::string(without_domain(host)));
                 found != by_short_name_.end()) {
        nodes.add(found->second);
      }
    }
    return nodes.result();
  }

 private:
  const Cluster* cluster_;
  std::unordered_map<std::string, NodeSet> by_short_name_;
};

/// The nodes with GPUs, or all nodes where none has any. They must be alike.
NodeSet nodes_of_nameless_capture(const Cluster& cluster, std::string_view origin) {
  const auto& gres = cluster.derived<NodeGres>();
  std::map<std::pair<std::uint64_t, CpuLayout>, NodeSetUnion> shapes;
  for (const NodeKind& kind : cluster.node_kinds)
    shapes[{gres.gpus(kind), kind.layout}].add(kind.nodes);
  if (shapes.empty()) return {};
  if (shapes.rbegin()->first.first > 0) {
    std::erase_if(shapes, [](const auto& shape) { return shape.first.first == 0; });
  }
  if (shapes.size() == 1) return shapes.begin()->second.result();
  throw Error(fmt::format("the nodes differ in their GPUs or processors, and {} does not say "
                          "which of them it is from",
                          quote(origin)),
              "name its nodes before the file: 'gpu[01-08]=FILE'");
}

template <class Facts>
std::vector<const Capture<Facts>*> captures_by_node(const std::vector<Capture<Facts>>& captures,
                                                    const Cluster& cluster,
                                                    const NodesByHost& hosts,
                                                    std::map<std::string_view, bool>& is_matched) {
  std::vector<const Capture<Facts>*> by_node(cluster.node_count());
  for (const Capture<Facts>& capture : captures) {
    const NodeSet nodes = capture.hosts.empty() ? nodes_of_nameless_capture(cluster, capture.origin)
                                                : hosts.find(capture.hosts);
    is_matched[capture.origin] |= !nodes.empty();
    for (const NodeId node : nodes) by_node[node] = &capture;
  }
  return by_node;
}

}  // namespace

NodeCaptures::NodeCaptures(const Cluster& cluster) {
  const Hardware& hardware = *cluster.site.hardware;
  const NodesByHost hosts(cluster);
  std::map<std::string_view, bool> is_matched;
  gpu_matrices = captures_by_node(hardware.gpu_matrices, cluster, hosts, is_matched);
  cpu_tables = captures_by_node(hardware.cpu_tables, cluster, hosts, is_matched);
  slurmd_reports = captures_by_node(hardware.slurmd_reports, cluster, hosts, is_matched);
  for (const auto& capture : hardware.gpu_matrices) {
    for (const std::string& host : capture.hosts) {
      if (hosts.find({&host, 1}).empty()) undefined_hosts.emplace_back(host);
    }
  }
  for (const auto& [origin, matches] : is_matched) {
    if (!matches) unmatched.push_back(origin);
  }
}

}  // namespace slurmtopo
