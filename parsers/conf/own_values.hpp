#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "model/cluster/cluster.hpp"

namespace slurmtopo {

/// The keys in which nodes of one kind may differ. All but the last list a value for each node.
inline constexpr auto own_keys =
    std::to_array<Key>({"NodeHostname", "NodeAddr", "BcastAddr", "Port", "Reason"});

/// Each node's own value of one of `own_keys`.
class OwnValues {
 public:
  OwnValues(const Cluster& cluster, Key key);

  /// Empty where it is unset, or says what would hold anyway.
  std::string_view of(NodeId node);

 private:
  const std::vector<std::string>& listed(std::string_view value);

  const Cluster* cluster_;
  Key key_;
  std::string port_;
  /// By the place of the list in its file.
  std::map<const char*, std::vector<std::string>> lists_;
};

}  // namespace slurmtopo
