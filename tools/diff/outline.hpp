#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "tools/diff/compared_cluster.hpp"

namespace slurmtopo::plan {

/// A topology as a file or the controller describes it, reduced to what can be compared.
struct Outline {
  using Properties = std::map<std::string_view, std::string>;

  struct Unit {
    std::string name;
    /// Not those of a switch's children.
    NodeSet nodes;
    std::set<std::string> children;
    Properties properties;
  };

  std::string name;
  TopologyFormat format = TopologyFormat::conf;
  TopologyKind kind = TopologyKind::flat;
  bool is_default = false;
  bool order_matters = false;
  std::vector<Unit> units;
  Properties properties;
  /// As in `ResolvedTopology`.
  std::uint32_t base_size = 0;
  std::vector<std::uint32_t> levels;
};

inline constexpr std::string_view block_sizes_property = "BlockSizes";
inline constexpr std::string_view link_speed_property = "LinkSpeed";

/// The topologies of one of the side's files, the default first, with every name that they list.
std::vector<Outline> outline_file(const ComparedCluster& side, const TopologyFile* file);

/// The same for one of the side's topologies.
Outline outline_topology(const ComparedCluster& side, const Topology& topology,
                         TopologyFormat format);

}  // namespace slurmtopo::plan
