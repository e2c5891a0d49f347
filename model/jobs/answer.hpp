#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/node_set.hpp"
#include "model/base/source.hpp"
#include "model/cluster/nodes.hpp"
#include "model/jobs/request.hpp"

namespace slurmtopo::jobs {

enum class Verdict : std::uint8_t {
  starts,
  /// It starts once running jobs or reservations have ended, or nodes are back in service.
  waits,
  /// Slurm accepts it, and it stays pending until somebody changes the job or the config.
  never,
  refused,
  /// It turns on something that is not modelled.
  unknown,
};

/// Now or later.
constexpr bool will_start(Verdict verdict) {
  return verdict == Verdict::starts || verdict == Verdict::waits;
}

enum class Cause : std::uint8_t {
  none,

  // The request, whatever the nodes.
  invalid_options,
  no_default_partition,
  no_such_partition,
  no_such_node,
  no_such_feature,
  no_such_gres,
  no_such_reservation,
  license_count,
  array_size,
  array_tasks,
  held,

  // A partition's limits.
  partition_closed,
  partition_down,
  needs_reservation,
  needs_time_limit,
  time_limit,
  most_nodes,
  least_nodes,
  partition_nodes,
  partition_cpus,
  memory_limit,
  outside_partition,

  // Why a node drops out, in the order of the checks.
  excluded,
  outside_reservation,
  features,
  lacks_gres,
  gres,
  sockets,
  cores,
  threads,
  disk,
  cpus,
  cpu_limit,
  cpus_for_gres,
  memory,
  unavailable,
  reserved,
  planned,
  held_by_others,
  gres_in_use,
  cpus_in_use,
  memory_in_use,

  // Why the nodes that are left will not do.
  required_node,
  too_many_nodes,
  segment_size,
  segment_above_block,
  too_few_nodes,
  too_few_segments,
  too_few_gres,
  too_few_cpus,
  scattered_nodelist,
  not_contiguous,
  search_fails,
  surplus_nodes,
  tasks_do_not_fit,
  nodes_without_tasks,
  rounded_memory,
  licenses_in_use,

  /// The only one that goes with the verdict `starts`: Slurm 26.05 may give a job on one node fewer
  /// GPUs than it asks for.
  starts_short,

  not_modelled,
};

/// What stops a job or rules out a node. Its views point into the request, the cluster or the
/// scheduler. reason.hpp puts it in words.
struct Obstacle {
  Cause cause = Cause::none;
  /// What the job needs, and what there is or is allowed.
  Count asked = 0;
  Count limit = 0;
  /// The GRES, feature, license, node or key that it is about; for `invalid_options` and
  /// `not_modelled`, the whole reason.
  std::string_view name;
  /// A GRES's type; for memory, the key or option that says how much the job needs.
  std::string_view detail;
  /// The value in the config that sets `limit`, where one does.
  Span span;
  /// The default in the config that sets `asked`, where one does.
  Span asked_at;
  /// Where the topology is in the way: the size of the job or segment that must lie together.
  /// `limit` is then the most below one switch, or in the blocks that such a size may span.
  Count together = 0;

  explicit operator bool() const { return cause != Cause::none; }
};

struct Answer {
  Verdict verdict = Verdict::starts;
  /// Where it starts; else the partition in which it comes closest. May be null.
  const Partition* partition = nullptr;
  Obstacle obstacle;
  /// Where too few nodes are left: what rules out those that come closest.
  Obstacle filter;
  /// For `unknown`: what it turns on, as a clause. `obstacle` then goes with `otherwise`, the
  /// verdict if that has no effect, which may be `unknown` too.
  std::string_view doubt;
  Verdict otherwise = Verdict::unknown;

  /// Now, and with all that it asks for.
  [[nodiscard]] bool starts_as_asked() const { return verdict == Verdict::starts && !obstacle; }
  /// To group jobs by, and to point at a line.
  [[nodiscard]] const Obstacle& root() const { return filter ? filter : obstacle; }
};

/// Nodes that a job cannot use, for one reason.
struct DroppedNodes {
  Obstacle obstacle;
  NodeSet nodes;
};

/// Nodes that a job can use, and the most that each can give it.
struct UsableNodes {
  NodeSet nodes;
  Count tasks = 0;
  Count cpus = 0;
  Count gpus = 0;
  Count memory = 0;
};

/// What becomes of a job in one of its partitions.
struct PartitionTrace {
  Answer answer;
  /// In the order of `Cause`. Both are empty where a limit stops the job first.
  std::vector<DroppedNodes> dropped;
  std::vector<UsableNodes> usable;
};

struct Explanation {
  Answer answer;
  /// Those that were tried, in Slurm's order.
  std::vector<PartitionTrace> partitions;
  /// For a job that starts. Slurm may take others that are as good.
  NodeSet nodes;
  /// Phrases such as "job_submit/lua, which may change or refuse any job".
  std::vector<std::string> not_checked;
};

}  // namespace slurmtopo::jobs
