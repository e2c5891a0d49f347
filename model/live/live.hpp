#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/cluster/conf.hpp"
#include "model/cluster/nodes.hpp"
#include "model/releases/release.hpp"
#include "model/topology/topology.hpp"

/// What a running controller reports. Lists of nodes are hostlists, and an unset text is empty.
namespace slurmtopo {

/// `Key=Value` pairs as scontrol prints them, found by their key in any case.
using LiveFields = std::unordered_map<Key, std::string>;

/// Empty where the key is unset or not printed.
std::string_view live_value(const LiveFields& fields, Key key);

struct LiveConfig {
  Version version;
  /// Of `TopologyPlugin`, which a topology.yaml hides.
  TopologyKind plugin = TopologyKind::flat;
  /// Whether the deployed slurm.conf and its Includes are, byte for byte, what it has loaded.
  bool runs_deployed_slurm_conf = false;
  /// `HASH_VAL`, which names the bytes of both where they differ.
  std::string hash;
  std::string boot_time;
  /// The path of the slurm.conf that it has read.
  std::string slurm_conf;
  /// The values of a key that may be repeated stand a line each.
  LiveFields values;
};

struct LiveNode {
  std::string name;
  /// With its flags: "IDLE+DRAIN".
  std::string state;
  /// The available ones, separated by commas.
  std::string features;
  std::string gres;
  /// `NAME:UNIT,...`, where the node places itself.
  std::string topology;
  std::string reason;
  /// Where its slurmd runs: NodeHostName and NodeAddr.
  std::string host;
  std::string address;
  std::uint32_t weight = 1;
  CpuLayout layout;
  std::uint64_t real_memory = 1;
  /// Whether a slurmd has ever registered for it.
  bool has_registered = false;

  /// `word` is a base state or a flag: "DRAIN".
  [[nodiscard]] bool is(std::string_view word) const;
  /// Created at run time, and not by slurm.conf.
  [[nodiscard]] bool is_dynamic() const;
  [[nodiscard]] NodeState condition() const;
};

struct LivePartition {
  std::string name;
  std::string nodes;
  /// All that is printed: State, MaxTime, Topology and the rest.
  LiveFields values;
};

/// A job, or the tasks of an array that have not started.
struct LiveJob {
  /// "17", or "18_[1-5]".
  std::string id;
  /// "PENDING", "RUNNING", "SUSPENDED" and so on.
  std::string state;
  std::string reason;
  /// Separated by commas.
  std::string partitions;
  std::uint32_t min_nodes = 1;
  std::uint32_t max_nodes = 1;
  std::optional<std::uint32_t> segment;
  std::string constraint;
  /// What it asks for in any way, as "gpu" or "gpu:h100", without counts.
  std::vector<std::string> gres;
  std::string required_nodes;
  std::string nodes;

  [[nodiscard]] bool is_pending() const { return state == "PENDING"; }
};

/// A base block, a switch, a ring or a torus.
struct LiveUnit {
  std::string name;
  /// For a switch, every node at or below it. A block may print names that are not defined.
  std::string nodes;
  /// The hostlist of a switch's child switches.
  std::string children;
  std::optional<std::uint32_t> link_speed;

  bool operator==(const LiveUnit&) const = default;
};

struct LiveTopology {
  /// "default" for topology.conf.
  std::string name;
  TopologyKind kind = TopologyKind::flat;
  /// Whether it says `cluster_default: true`.
  bool is_default = false;
  TopologyFormat format = TopologyFormat::conf;
  /// In the controller's order.
  std::vector<LiveUnit> units;
  /// The sizes that are printed, ascending: none before 24.11, and no level that is longer than
  /// the whole topology.
  std::vector<std::uint32_t> block_sizes;

  bool operator==(const LiveTopology&) const = default;
};

struct LiveState {
  LiveConfig config;
  std::vector<LiveNode> nodes;
  std::vector<LivePartition> partitions;
  /// None without a topology plugin or a topology.yaml.
  std::vector<LiveTopology> topologies;
  std::vector<LiveJob> jobs;
};

}  // namespace slurmtopo
