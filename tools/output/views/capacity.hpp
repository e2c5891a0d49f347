#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/jobs/placement.hpp"
#include "tools/output/palette.hpp"

namespace slurmtopo::views {

/// A partition as it stands.
struct PartitionStatus {
  const Partition* partition = nullptr;
  /// Its own nodes that no job can get.
  NodeSet unavailable;
  PartitionState state = PartitionState::up;
  /// Its available nodes that have a job or are reserved. Nothing where no controller was asked.
  std::optional<NodeSet> busy;
  /// It is shown only because every partition is.
  bool is_among_all = false;

  [[nodiscard]] Placement placement(const Cluster& cluster, const NodeSet& also_out = {}) const {
    const NodeSet out = unavailable | also_out;
    return is_among_all ? Placement::among_all(cluster, *partition, out)
                        : Placement(cluster, *partition, out);
  }
};

struct Answer {
  PartitionStatus status;
  /// Once the busy nodes are idle.
  Fit verdict;
  /// Without them. Nothing where no controller was asked.
  std::optional<Fit> now;
};

std::string capacity_text(const Cluster& cluster, std::span<const PartitionStatus> partitions,
                          Palette palette);
std::string capacity_json(const Cluster& cluster, std::span<const PartitionStatus> partitions);

/// For a job that may run in any of the partitions.
Outcome best_outcome(std::span<const Answer> answers);
std::string answers_text(const Cluster& cluster, JobShape job, std::span<const Answer> answers,
                         Palette palette);
std::string answers_json(const Cluster& cluster, JobShape job, std::span<const Answer> answers);

}  // namespace slurmtopo::views
