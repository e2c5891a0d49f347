#include "tests/support/topologies.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "parsers/hostlist/hostlist.hpp"

namespace slurmtopo::testing {
namespace {

std::string unit_lines(std::string_view head, const RackLists& racks) {
  std::string text;
  int number = 0;
  for (const std::string& nodes : racks) {
    text += fmt::format("{}{}{}{}\n", head, ++number, nodes.empty() ? "" : " Nodes=", nodes);
  }
  return text;
}

}  // namespace

std::string blocks(const RackLists& racks, const std::string& sizes) {
  return unit_lines("BlockName=b", racks) + (sizes.empty() ? "" : "BlockSizes=" + sizes + "\n");
}

std::string leaves(const RackLists& racks) { return unit_lines("SwitchName=s", racks); }

std::string tree(const RackLists& racks) {
  return leaves(racks) + fmt::format("SwitchName=top Switches=s[1-{}]\n", racks.size());
}

std::string rings(const RackLists& racks) { return unit_lines("RingName=r", racks); }

FileTexts Sample::files() const {
  FileTexts texts;
  if (has_slurm_conf) {
    texts["slurm.conf"] =
        "ClusterName=c\nSlurmctldHost=localhost\nSelectType=select/"
        "cons_tres\nMessageTimeout=100\n" +
        (plugin.empty() ? "" : "TopologyPlugin=topology/" + plugin) + "\n" + settings + nodes +
        partitions;
  }
  if (conf) texts["topology.conf"] = *conf;
  if (yaml) texts["topology.yaml"] = *yaml;
  return texts;
}

Sample blocks_of_sizes(const std::vector<int>& counts, const std::string& sizes) {
  RackLists racks;
  std::string nodes;
  for (const int count : counts) {
    racks.push_back(count == 0 ? "" : fmt::format("r{}n[1-{}]", racks.size(), count));
    if (count > 0) nodes += fmt::format("NodeName={} CPUs=4 Weight=7\n", racks.back());
  }
  return {.plugin = "block", .conf = blocks(racks, sizes), .nodes = nodes};
}

NodeSet nodes_named(const Cluster& cluster, std::string_view hostlist) {
  NodeSetUnion nodes;
  expand_hostlist(hostlist, cluster.release, [&](std::string_view name) {
    const auto node = cluster.find_node(name);
    if (!node) throw std::invalid_argument("no such node");
    nodes.add(*node);
  });
  return nodes.result();
}

std::string with_all_replaced(std::string text, std::string_view old,
                              std::string_view replacement) {
  std::size_t at = text.find(old);
  if (at == std::string::npos) throw std::invalid_argument("nothing to replace");
  for (; at != std::string::npos; at = text.find(old, at + replacement.size())) {
    text.replace(at, old.size(), replacement);
  }
  return text;
}

}  // namespace slurmtopo::testing
