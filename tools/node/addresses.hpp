#pragma once

#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include "tools/node/change.hpp"

namespace slurmtopo::node {

/// The keys of a NodeName line that list a value for each node.
inline constexpr std::array<std::string_view, 5> listed_keys{"NodeName", "NodeHostname", "NodeAddr",
                                                             "BcastAddr", "Port"};

/// One node's values of those. What its line lacks is empty.
using NodeRow = std::array<std::string, listed_keys.size()>;

/// Gives new nodes their host names, addresses and ports.
class Addresses {
 public:
  explicit Addresses(const Cluster& cluster) : cluster_(&cluster) {}

  const NodeRow& of(NodeId node);

  /// One for each name. A value that is made from the model's name is made from the new one, and
  /// nodes that share a host get the next ports.
  std::vector<NodeRow> of(const Arrival& arrival);

  /// Warns of the addresses that could not be worked out.
  void report(Notices& notices) const;

 private:
  void read_all();
  NodeRow like(NodeId model, std::string_view name, bool replaces, const NodeRow& given);

  const Cluster* cluster_;
  /// Of the nodes that have a value or were asked about.
  std::unordered_map<NodeId, NodeRow> rows_;
  /// By column, how many nodes have each value.
  std::array<std::unordered_map<std::string_view, std::uint32_t>, listed_keys.size()> uses_;
  std::uint64_t last_port_ = 0;
  /// By column: the new nodes that got no value, and those that kept an old node's.
  std::array<std::vector<std::string_view>, listed_keys.size()> left_without_;
  std::array<std::vector<std::string_view>, listed_keys.size()> taken_over_;
};

}  // namespace slurmtopo::node
