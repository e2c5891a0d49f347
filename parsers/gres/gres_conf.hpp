#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "model/cluster/cluster.hpp"

namespace slurmtopo {

/// The records of gres.conf and the nodes that each is for, through `Cluster::derived`.
struct GresRecords {
  struct Item {
    /// It starts with `Name`, for all nodes, or with `NodeName`.
    Record record;
    /// An index into `twins`.
    std::uint32_t content = 0;
    /// A name that slurm.conf does not define has a number of its own, past the defined nodes.
    NodeSet nodes;

    [[nodiscard]] bool is_for_all() const { return record.is("Name"); }
  };

  /// Throws past the limits on hostlists.
  explicit GresRecords(const Cluster& cluster);

  std::deque<Item> items;
  /// The records that differ only in `NodeName`.
  std::vector<std::vector<const Record*>> twins;
  /// The last `AutoDetect` that starts a line, or null.
  const Field* autodetect = nullptr;
  /// The defined nodes and the other names.
  NodeId name_count = 0;
};

}  // namespace slurmtopo
