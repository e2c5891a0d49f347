#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/cluster/values.hpp"
#include "tools/output/palette.hpp"

/// What is in effect, and where it was set.
namespace slurmtopo::views {

struct ShownValue {
  std::string_view key;
  /// Without secrets; empty for none.
  std::string value;
  /// Unknown for a default.
  Span span;
  /// What the value alone does not tell, or empty.
  std::string note;
  /// A controller reported it, so it has no line and yet is no default.
  bool is_live = false;
};

/// A file, a partition, or nodes that are alike.
struct ValueGroup {
  std::string name;
  std::vector<ShownValue> values;
  /// The rest is for nodes.
  NodeSet nodes;
  std::vector<std::string_view> partitions;
  std::vector<std::string_view> node_sets;
  std::uint64_t gpus = 0;
  /// Blocks or leaf switches, in the cluster's default topology.
  std::vector<std::string_view> racks;
};

/// "nodes.conf:12".
std::string short_place(const Cluster& cluster, Span span);

enum class ValueOwner : std::uint8_t { file, partition, nodes };

/// Of slurm.conf and of the other files with global keys that are there; or of these keys alone.
std::vector<ValueGroup> config_values(const Cluster& cluster, std::span<const Key> keys);
ValueGroup partition_values(const Cluster& cluster, const Partition& partition);
std::vector<ValueGroup> node_values(const Cluster& cluster, const NodeSet& nodes);

/// It leaves out the keys that have no value, unless that is all that there is.
std::string values_text(const Cluster& cluster, ValueOwner owner,
                        std::span<const ValueGroup> groups, Palette palette);
std::string values_json(const Cluster& cluster, ValueOwner owner,
                        std::span<const ValueGroup> groups);

}  // namespace slurmtopo::views
