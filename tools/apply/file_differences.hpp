#pragma once

#include <filesystem>
#include <vector>

#include "tools/apply/change.hpp"

namespace slurmtopo::apply {

/// All that loading the result would alter, other than topologies: from the files that the
/// controller has loaded, and from what it prints. Sorted.
std::vector<LiveDifference> all_differences(const Request& request);

/// A program in the config directory that slurm.conf names.
struct ConfigScript {
  std::filesystem::path name;
  /// It is named by a relative path, and so goes to configless nodes with a reconfigure.
  bool is_shipped = false;
};
std::vector<ConfigScript> scripts_of(const Cluster& cluster);

}  // namespace slurmtopo::apply
