#include "parsers/conf/own_values.hpp"

#include "model/cluster/values.hpp"
#include "parsers/hostlist/hostlist.hpp"

namespace slurmtopo {

OwnValues::OwnValues(const Cluster& cluster, Key key)
    : cluster_(&cluster), key_(key), port_(Values(cluster)["SlurmdPort"].text) {}

std::string_view OwnValues::of(NodeId node) {
  const NodeLine& line = cluster_->line_of(node);
  std::string_view value = line.entry.value(key_);
  if (key_ != "Reason" &&
      value.find_first_of(key_ == "Port" ? "[,-" : "[,") != std::string_view::npos) {
    const auto& values = listed(value);
    if (const NodeId index = node - line.nodes.begin; index < values.size()) value = values[index];
  }
  const bool is_implied = value == cluster_->names[node] &&
                          (key_ == "NodeHostname" ||
                           (key_ == "NodeAddr" && line.entry.find("NodeHostname") == nullptr));
  return is_implied || (key_ == "Port" && value == port_) ? std::string_view{} : value;
}

const std::vector<std::string>& OwnValues::listed(std::string_view value) {
  const auto [list, is_new] = lists_.try_emplace(value.data());
  if (is_new) {
    std::string hostlist(value);
    if (key_ == "Port" && !value.starts_with('[')) hostlist = "[" + hostlist + "]";
    expand_hostlist(hostlist, cluster_->release,
                    [&values = list->second](std::string_view one) { values.emplace_back(one); });
  }
  return list->second;
}

}  // namespace slurmtopo
