#pragma once

#include <ctime>
#include <optional>
#include <string_view>
#include <vector>

#include "model/cluster/cluster.hpp"
#include "model/jobs/request.hpp"
#include "model/jobs/scheduler.hpp"
#include "model/jobs/state.hpp"
#include "model/live/live.hpp"

/// Puts what a controller reports into the model of jobs.
namespace slurmtopo {

/// Those of a printed hostlist that the cluster defines.
NodeSet defined_nodes(std::string_view hostlist, const Cluster& cluster);

/// What a job in the queue asks for. Excluded nodes that `cluster` lacks are left out.
jobs::JobRequest request_of(const LiveJob& job, const Cluster& cluster);
/// Before 25.05 Slurm does not show a job's `--segment`. This gives the request with each size that
/// it may have, or nothing where no segment can be hidden.
std::vector<jobs::JobRequest> with_hidden_segments(const jobs::JobRequest& request,
                                                   const Cluster& cluster);

/// For a job that gave only its tasks, scontrol may print a guess as its most nodes. Drops that
/// limit if Slurm would have refused the job with it.
void drop_guessed_nodes(jobs::JobRequest& request, const jobs::Scheduler& scheduler);

/// Whether the job's memory is the default of its first partition. scontrol then does not tell
/// whether it asked for that, or follows the default wherever it goes.
bool has_default_memory(const jobs::JobRequest& request, const Cluster& cluster);

/// Makes a partition with `State=DRAIN` one that is up, as it is for a job that is already in it.
/// Call it before the cluster is asked about jobs.
void ignore_drain(Partition& partition);

/// Those that have a job or its epilog, or are reserved now.
NodeSet busy_nodes(const std::vector<LiveNode>& nodes, const Cluster& cluster);

/// What is in a job's way on a busy cluster.
struct Occupancy {
  /// Without what `holders` hold.
  jobs::State rest;

  struct Holder {
    const LiveJob* job = nullptr;
    NodeSet nodes;
    std::vector<jobs::Allocation> allocations;
    std::vector<LiveCount> licenses;
  };
  /// The running and suspended jobs, those that end first in front.
  std::vector<Holder> holders;

  /// With the holders at these places, which ascend, taken as ended.
  [[nodiscard]] jobs::State state(const std::vector<std::size_t>& ended = {}) const;
};

/// For one job, since reserved cores and licenses count only if it may run into them. It points
/// into `live`.
Occupancy occupancy_for(const jobs::JobRequest& request, const LiveState& live,
                        const Cluster& cluster, std::time_t now);

/// Whether it has only some cores of its nodes.
bool reserves_cores(const LiveReservation& reservation, const Cluster& cluster);

}  // namespace slurmtopo
