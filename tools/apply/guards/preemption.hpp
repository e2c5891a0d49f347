#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "model/cluster/cluster.hpp"

namespace slurmtopo::apply {

/// Whether a change lets other jobs push a running job aside in a way that they could not before.
/// Both clusters must outlive it.
class PreemptionChange {
 public:
  /// `running` is the controller as it is.
  PreemptionChange(const Cluster& running, const Cluster& coming);

  /// For a job in this partition and on these nodes.
  std::optional<std::string> harm_to(const std::string& partition,
                                     std::span<const std::string> nodes);

 private:
  /// What a job of some partition has to fear in one cluster.
  class Exposure {
   public:
    Exposure(const Cluster& settings, const Cluster& partitions);
    /// The `PreemptMode` by which it can be preempted; empty if it cannot be.
    std::string mode_for(const std::string& name, std::span<const std::string> nodes);

   private:
    const NodeSet& nodes_above(std::uint64_t tier);

    const Cluster* partitions_;
    std::map<std::string, std::pair<std::string, std::uint64_t>> mode_and_tier_;
    std::map<std::uint64_t, NodeSet> nodes_above_;
    bool is_by_qos_;
  };

  Exposure before_;
  Exposure after_;
  bool changes_gang_;
  bool shortens_exemption_;
};

}  // namespace slurmtopo::apply
