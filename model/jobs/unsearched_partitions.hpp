#pragma once

#include <set>
#include <string>

#include "model/cluster/cluster.hpp"

namespace slurmtopo {

/// Where weights differ, each partition takes a search over its own nodes to tell which job sizes
/// fit its topology. A check of all partitions leaves these out, and says so, or hundreds of wide
/// ones would cost nodes times partitions. For `Cluster::derived`.
class UnsearchedPartitions {
 public:
  explicit UnsearchedPartitions(const Cluster& cluster);

  [[nodiscard]] bool empty() const { return all_.empty(); }
  [[nodiscard]] bool contains(const Partition& partition) const {
    return all_.contains(&partition);
  }
  /// "job sizes in ...", as something that was not checked.
  [[nodiscard]] std::string describe() const;

 private:
  std::set<const Partition*> all_;
};

}  // namespace slurmtopo
