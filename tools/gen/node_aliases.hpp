#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "model/cluster/cluster.hpp"

namespace slurmtopo::gen {

/// Without its DNS domain. An IP address stays whole.
std::string_view short_host_name(std::string_view name);

/// The other names by which an inventory may know a node of slurm.conf: with or without a DNS
/// domain, in another letter case, or as its NodeHostname or NodeAddr. For `Cluster::derived`.
class NodeAliases {
 public:
  explicit NodeAliases(const Cluster& cluster);

  /// Nothing unless exactly one node is meant.
  [[nodiscard]] std::optional<NodeId> find(std::string_view name) const;

 private:
  /// In lower case; no node where several share the name.
  using Index = std::unordered_map<std::string, std::optional<NodeId>>;
  void add(std::string_view alias, NodeId node);

  Index whole_;
  /// The aliases that have a DNS domain, without it.
  Index shortened_;
};

}  // namespace slurmtopo::gen
