#pragma once

#include <cstdint>
#include <ctime>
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
  /// What `PrivateData` keeps from this user, of "jobs", "nodes", "partitions" and "reservations".
  std::vector<std::string> hidden;

  [[nodiscard]] bool hides(std::string_view what) const;
  /// The name and the id of `SlurmUser`.
  [[nodiscard]] std::string_view user_name() const;
  [[nodiscard]] std::uint32_t user_id() const;
};

/// An amount of a GRES or a license.
struct LiveCount {
  std::string name;
  /// A GRES's type. Empty if it has none.
  std::string type;
  std::uint64_t count = 1;

  bool operator==(const LiveCount&) const = default;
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
  std::uint64_t tmp_disk = 0;
  /// What is kept for the system: CoreSpecCount, CPUSpecList and MemSpecLimit.
  std::uint32_t system_cores = 0;
  std::string system_cpus;
  std::uint64_t system_memory = 0;
  /// What all jobs hold, also those that `PrivateData` hides. Memory is in megabytes.
  std::uint32_t allocated_cpus = 0;
  std::uint64_t allocated_memory = 0;
  std::vector<LiveCount> allocated_gres;
  /// The user whose jobs have it to themselves.
  std::string owner;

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

/// What a job holds on each of some nodes.
struct LiveHolding {
  std::string nodes;
  /// Slurm's `CPU_IDs`, such as "0-3,8-11", and how many they are. They are whole cores.
  std::string cpu_ids;
  std::uint32_t cpus = 0;
  /// In megabytes.
  std::uint64_t memory = 0;
  std::vector<LiveCount> gres;

  bool operator==(const LiveHolding&) const = default;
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
  std::optional<std::uint32_t> segment;
  std::string constraint;
  /// What it asks for in any way, as "gpu" or "gpu:h100", without counts.
  std::vector<std::string> gres;
  std::string required_nodes;
  std::string nodes;

  /// Whom it shares its nodes with, by its own wish or its partition's.
  enum class Sharing : std::uint8_t { usual, oversubscribed, nobody, user, mcs, topology };

  /// Unlike `id`, a plain number for each task of an array and each part of a heterogeneous job.
  std::uint32_t number = 0;
  std::string user;
  std::string account;
  std::string qos;
  /// 0 if it is held.
  std::uint32_t priority = 0;
  /// Those that are not yet met: "afterok:17(unfulfilled)".
  std::string dependency;
  std::string reservation;
  /// As it asks for them: "a:2,b", or "a|b" for either.
  std::string licenses;
  Sharing sharing = Sharing::usual;
  /// For a waiting job, as the scheduler expects them. Nothing where there is none.
  std::optional<std::time_t> start_time;
  std::optional<std::time_t> end_time;
  /// Its whole request as options of sbatch, with the defaults that Slurm has filled in. Those on
  /// its size are the request only while it waits.
  std::vector<std::string> options;
  /// Empty while it waits.
  std::vector<LiveHolding> holdings;

  [[nodiscard]] bool is_pending() const { return state == "PENDING"; }
};

struct LiveReservation {
  /// The part of one node that is reserved.
  struct Cores {
    std::string node;
    /// Such as "0-3".
    std::string ids;

    bool operator==(const Cores&) const = default;
  };

  std::string name;
  std::string nodes;
  /// Empty where it has whole nodes. Up to 23.02, also where it has part of only one.
  std::vector<Cores> cores;
  std::uint32_t core_count = 0;
  std::time_t start_time = 0;
  std::time_t end_time = 0;
  bool is_active = false;
  /// "MAINT", "SPEC_NODES" and so on.
  std::vector<std::string> flags;
  std::string partition;
  std::vector<LiveCount> licenses;

  [[nodiscard]] bool has(std::string_view flag) const;
  bool operator==(const LiveReservation&) const = default;
};

struct LiveLicense {
  std::string name;
  std::uint64_t total = 0;
  std::uint64_t used = 0;
  /// It comes from slurmdbd, and not from `Licenses`.
  bool is_remote = false;

  bool operator==(const LiveLicense&) const = default;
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
  /// A hostlist of the dynamic nodes that a topology lists, where the controller does not show
  /// whether they have joined it.
  std::string unchecked_members;
  /// These three are read together, or not at all.
  std::vector<LiveJob> jobs;
  std::vector<LiveReservation> reservations;
  std::vector<LiveLicense> licenses;
};

}  // namespace slurmtopo
