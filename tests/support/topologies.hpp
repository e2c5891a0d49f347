#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/clusters.hpp"

/// A small sound config with four racks of four nodes, for tests to vary.
namespace slurmtopo::testing {

/// A hostlist for each rack; an empty one gives a unit without nodes.
using RackLists = std::vector<std::string>;
inline const RackLists four_racks{"n[01-04]", "n[05-08]", "n[09-12]", "n[13-16]"};

/// Blocks b1, b2 and so on, then the sizes if there are any.
std::string blocks(const RackLists& racks = four_racks, const std::string& sizes = "4");
/// Switches s1, s2 and so on.
std::string leaves(const RackLists& racks = four_racks);
/// The same below a switch "top".
std::string tree(const RackLists& racks = four_racks);
std::string rings(const RackLists& racks = four_racks);

/// The plugin is on line 5 of slurm.conf, and the settings, nodes and partitions follow.
struct Sample {
  std::string plugin;
  std::optional<std::string> conf;
  std::optional<std::string> yaml;
  std::string settings;
  std::string nodes = "NodeName=n[01-16]\n";
  std::string partitions = "PartitionName=p Nodes=ALL Default=YES\n";
  bool has_slurm_conf = true;

  [[nodiscard]] FileTexts files() const;
  [[nodiscard]] std::unique_ptr<Cluster> read(std::string_view version = "26.05") const {
    return cluster_of(files(), version);
  }
};

/// Blocks of these numbers of nodes, in which r0n1 is the first node of the first.
Sample blocks_of_sizes(const std::vector<int>& counts, const std::string& sizes);

/// The defined nodes of a hostlist.
NodeSet nodes_named(const Cluster& cluster, std::string_view hostlist);

/// With every `old` replaced; there must be one.
std::string with_all_replaced(std::string text, std::string_view old, std::string_view replacement);

}  // namespace slurmtopo::testing
