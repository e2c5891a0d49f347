#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "model/cluster/cluster.hpp"

namespace slurmtopo {

/// What the `TRESBillingWeights` of a partition bill for one GPU.
class GpuPrices {
 public:
  GpuPrices(const Cluster& cluster, const Partition& partition);

  /// Nothing if neither the type nor GPUs as such have a weight.
  [[nodiscard]] std::optional<double> of(std::string_view type) const;

 private:
  std::optional<double> any_type_;
  /// In lower case.
  std::map<std::string, double> by_type_;
  /// Under `PriorityFlags=MAX_TRES` the two weights do not add up.
  bool takes_highest_;
};

}  // namespace slurmtopo
