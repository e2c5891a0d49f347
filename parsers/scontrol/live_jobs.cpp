#include "parsers/scontrol/live_jobs.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "model/jobs/admission/rules.hpp"
#include "model/releases/controller.hpp"
#include "model/releases/scheduling.hpp"
#include "model/topology/resolved.hpp"
#include "parsers/hardware/index_list.hpp"
#include "parsers/hostlist/hostlist.hpp"
#include "parsers/jobs/options.hpp"
#include "parsers/scontrol/printed.hpp"

namespace slurmtopo {
namespace {

jobs::Count as_job_count(std::uint64_t amount) {
  return static_cast<jobs::Count>(std::min<std::uint64_t>(amount, std::uint64_t{1} << 42U));
}

jobs::CountedNames as_counted_names(const std::vector<LiveCount>& items) {
  jobs::CountedNames names;
  for (const auto& [name, type, count] : items) names.push_back({name, type, as_job_count(count)});
  return names;
}

jobs::Exclusive exclusive_of(LiveJob::Sharing sharing) {
  switch (sharing) {
    case LiveJob::Sharing::nobody: return jobs::Exclusive::node;
    case LiveJob::Sharing::user: return jobs::Exclusive::user;
    case LiveJob::Sharing::mcs: return jobs::Exclusive::mcs;
    case LiveJob::Sharing::topology: return jobs::Exclusive::topology;
    default: return jobs::Exclusive::no;
  }
}

Occupancy::Holder holder_of(const LiveJob& job, const Cluster& cluster) {
  Occupancy::Holder holder{.job = &job};
  // A suspended job keeps its memory and its GRES.
  const bool has_cpus = job.state != "SUSPENDED";
  for (const LiveHolding& held : job.holdings) {
    holder.allocations.push_back(
        {.nodes = defined_nodes(held.nodes, cluster),
         .cpus = has_cpus ? parse_index_list(held.cpu_ids).value_or(NodeSet()) : NodeSet(),
         .memory = as_job_count(held.memory),
         .gres = as_counted_names(held.gres),
         .exclusive = has_cpus ? exclusive_of(job.sharing) : jobs::Exclusive::no,
         .oversubscribes = job.sharing == LiveJob::Sharing::oversubscribed,
         .partition = job.partitions,
         .user = job.user});
  }
  holder.nodes = union_of(holder.allocations, &jobs::Allocation::nodes);
  // Of "a|b", it holds only one.
  if (job.licenses.find('|') == std::string::npos) holder.licenses = printed_counts(job.licenses);
  return holder;
}

jobs::Count minutes_until(std::time_t start, std::time_t now) {
  return start > now ? std::max<jobs::Count>((start - now) / 60, 1) : 0;
}

const jobs::PartitionRules* first_partition(const jobs::JobRequest& request,
                                            const Cluster& cluster) {
  const auto& rules = cluster.derived<jobs::Rules>();
  if (!request.partitions.empty()) return rules.partition(request.partitions.front());
  return rules.default_partition != nullptr ? rules.partition(rules.default_partition->name.value)
                                            : nullptr;
}

/// The reservations that decide where a job may run: those of whole nodes, and the one it names.
std::vector<jobs::Reservation> node_reservations(const LiveState& live, const Cluster& cluster,
                                                 std::string_view own, std::time_t now) {
  std::vector<jobs::Reservation> reservations;
  for (const LiveReservation& each : live.reservations) {
    const bool is_own = each.name == own;
    if (!is_own && (each.end_time <= now || reserves_cores(each, cluster))) continue;
    NodeSet nodes = defined_nodes(each.nodes, cluster);
    if (is_own && (each.nodes.empty() || each.has("FLEX") || each.has("ANY_NODES"))) {
      // Its jobs may also use any node that is not reserved.
      NodeSetUnion others;
      for (const LiveReservation& other : live.reservations) {
        if (other.is_active && &other != &each) others.add(defined_nodes(other.nodes, cluster));
      }
      nodes = nodes | (cluster.all_nodes() - others.result());
    }
    const bool has_begun = is_own && each.has("FLEX");
    reservations.push_back(
        {each.name, std::move(nodes), has_begun ? 0 : minutes_until(each.start_time, now)});
  }
  return reservations;
}

class OccupancyBuilder {
 public:
  OccupancyBuilder(const LiveState& live, const Cluster& cluster)
      : live_(&live), cluster_(&cluster) {}

  Occupancy build(const jobs::JobRequest& request, std::time_t now) {
    jobs::State& rest = result_.rest;
    rest.is_live = true;
    rest.reservations = node_reservations(*live_, *cluster_, request.reservation, now);
    add_holders();
    if (!result_.holders.empty() && result_.holders.front().job->end_time)
      rest.first_end = minutes_until(*result_.holders.front().job->end_time, now);
    add_nodes();
    for (const LiveLicense& license : live_->licenses) {
      rest.licenses.push_back(
          {license.name, as_job_count(license.total), as_job_count(license.used)});
    }
    const jobs::Count minutes = longest_run(request);
    for (const LiveReservation& reservation : live_->reservations) {
      if (reservation.name != request.reservation && reservation.end_time > now &&
          minutes_until(reservation.start_time, now) < minutes) {
        set_aside(reservation);
      }
    }
    return std::move(result_);
  }

 private:
  void add_holders() {
    for (const LiveJob& job : live_->jobs) {
      // Slurm has already freed what a job held that is in its epilog.
      if (job.is_pending() || job.state == "COMPLETING" || job.state == "STAGE_OUT") continue;
      result_.holders.push_back(holder_of(job, *cluster_));
    }
    std::ranges::stable_sort(result_.holders, {}, [](const Occupancy::Holder& holder) {
      return holder.job->end_time.value_or(std::numeric_limits<std::time_t>::max());
    });
  }

  void add_nodes() {
    NodeSetUnion available;
    NodeSetUnion completing;
    NodeSetUnion reserved;
    std::vector<jobs::Allocation> totals(live_->config.hides("jobs") ? cluster_->node_count() : 0);
    for (const LiveNode& node : live_->nodes) {
      const auto id = cluster_->find_node(node.name);
      if (!id) continue;
      if (is_available(node.condition()) && !node.is("POWERING_DOWN")) available.add(*id);
      if (node.is("COMPLETING")) completing.add(*id);
      if (live_->config.hides("reservations") && node.is("RESERVED")) reserved.add(*id);
      if (totals.empty()) continue;
      totals[*id] = {.nodes = NodeSet(NodeSet::Run{*id, *id + 1}),
                     .cpu_count = node.allocated_cpus,
                     .memory = as_job_count(node.allocated_memory),
                     .gres = as_counted_names(node.allocated_gres),
                     .exclusive = node.owner.empty() ? jobs::Exclusive::no : jobs::Exclusive::user,
                     .user = node.owner};
    }
    result_.rest.unavailable = cluster_->all_nodes() - available.result();
    result_.rest.completing = completing.result();
    const NodeSet unseen =
        reserved.result() - union_of(result_.rest.reservations, &jobs::Reservation::nodes);
    if (!unseen.empty()) result_.rest.reservations.push_back({"(hidden)", unseen});
    if (!totals.empty()) add_hidden_jobs(std::move(totals));
  }

  /// They hold what is left of each node's totals.
  void add_hidden_jobs(std::vector<jobs::Allocation> totals) {
    for (const Occupancy::Holder& holder : result_.holders) {
      for (const jobs::Allocation& seen : holder.allocations) {
        for (const NodeId node : seen.nodes)
          subtract(seen, totals[node], cluster_->kind_of(node).layout);
      }
    }
    for (jobs::Allocation& hidden : totals) {
      if (hidden.cpu_count > 0 || hidden.memory > 0)
        result_.rest.allocations.push_back(std::move(hidden));
    }
  }

  static void subtract(const jobs::Allocation& seen, jobs::Allocation& total,
                       const CpuLayout& layout) {
    const auto lower = [](jobs::Count& count, jobs::Count by) { count -= std::min(count, by); };
    // CPU_IDs count threads even where the node's CPUs are cores.
    const bool counts_cores = layout.cpus == layout.cores();
    lower(total.cpu_count,
          seen.cpus.size() / (counts_cores ? std::max(layout.threads_per_core, 1U) : 1));
    lower(total.memory, seen.memory);
    for (const jobs::CountedName& held : seen.gres) {
      for (jobs::CountedName& used : total.gres) {
        if (used.name == held.name && used.type == held.type) lower(used.count, held.count);
      }
    }
  }

  [[nodiscard]] jobs::Count longest_run(const jobs::JobRequest& request) const {
    if (request.least_time > 0) return request.least_time;
    if (request.time_limit > 0) return request.time_limit;
    const jobs::PartitionRules* partition = first_partition(request, *cluster_);
    if (partition == nullptr) return jobs::no_limit;
    return partition->default_time.value_or(partition->most_time).value;
  }

  /// Its licenses, and its cores that no job has. Follows `job_test_lic_resv` and `job_test_resv`
  /// in slurmctld/reservation.c.
  void set_aside(const LiveReservation& reservation) {
    for (const LiveCount& reserved : reservation.licenses) {
      for (jobs::LicenseUse& use : result_.rest.licenses) {
        if (use.name == reserved.name) use.in_use += as_job_count(reserved.count);
      }
    }
    if (!reserves_cores(reservation, *cluster_)) return;
    if (reservation.cores.empty()) {
      const NodeSet nodes = defined_nodes(reservation.nodes, *cluster_);
      const CpuLayout& layout = cluster_->kind_of(nodes.front()).layout;
      const std::uint64_t cores = reservation.core_count / nodes.size();
      result_.rest.allocations.push_back(
          {.nodes = nodes, .cpu_count = as_job_count(cores * layout.cpus / layout.cores())});
    }
    for (const auto& [name, ids] : reservation.cores) {
      const auto node = cluster_->find_node(name);
      const auto cores = parse_index_list(ids);
      if (!node || !cores) continue;
      const std::uint32_t threads = cluster_->kind_of(*node).layout.threads_per_core;
      NodeSet cpus;
      for (const auto [first, end] : cores->runs())
        cpus.add(NodeSet::Run{first * threads, end * threads});
      result_.rest.allocations.push_back(
          {.nodes = NodeSet(NodeSet::Run{*node, *node + 1}), .cpus = std::move(cpus)});
    }
  }

  const LiveState* live_;
  const Cluster* cluster_;
  Occupancy result_;
};

}  // namespace

NodeSet defined_nodes(std::string_view hostlist, const Cluster& cluster) {
  NodeSetUnion nodes;
  expand_hostlist(hostlist, cluster.release, [&](std::string_view name) {
    if (const auto node = cluster.find_node(name)) nodes.add(*node);
  });
  return nodes.result();
}

std::vector<jobs::JobRequest> with_hidden_segments(const jobs::JobRequest& request,
                                                   const Cluster& cluster) {
  if (!request.nodes || !cluster.release.has(behaviour::segment_option) ||
      cluster.release.has(behaviour::squeue_prints_segments)) {
    return {};
  }
  const jobs::PartitionRules* partition = first_partition(request, cluster);
  if (partition == nullptr || partition->topology == nullptr) return {};
  const jobs::Count nodes = request.nodes->least;
  std::vector<jobs::JobRequest> requests;
  for (jobs::Count size = std::min<jobs::Count>(partition->topology->base_size, nodes - 1);
       size > 0; --size) {
    if (nodes % size == 0) requests.emplace_back(request).segment = size;
  }
  return requests;
}

jobs::JobRequest request_of(const LiveJob& job, const Cluster& cluster) {
  jobs::JobRequest request;
  read_sbatch_options(job.options, cluster.release, request);
  request.user = job.user;
  std::erase_if(request.excluded.names,
                [&](const std::string& name) { return !cluster.find_node(name); });
  // Slurm prints a count of CPUs for each task even where it has worked that out from the GPUs.
  if (request.cpus_per_gpu > 0) request.cpus_per_task = 0;
  return request;
}

void drop_guessed_nodes(jobs::JobRequest& request, const jobs::Scheduler& scheduler) {
  const auto is_refused = [&] { return scheduler.ask(request).verdict == jobs::Verdict::refused; };
  if (!request.nodes || request.nodes->least > 1 || !is_refused()) return;
  const auto printed = std::exchange(request.nodes, std::nullopt);
  if (is_refused()) request.nodes = printed;
}

bool has_default_memory(const jobs::JobRequest& request, const Cluster& cluster) {
  const jobs::PartitionRules* partition = first_partition(request, cluster);
  if (partition == nullptr) return false;
  const jobs::Memory& usual = partition->default_memory;
  return (usual.is_per_cpu ? request.memory_per_cpu : request.memory_per_node) == usual.size;
}

void ignore_drain(Partition& partition) {
  if (partition.state == PartitionState::drain) partition.state = PartitionState::up;
}

NodeSet busy_nodes(const std::vector<LiveNode>& nodes, const Cluster& cluster) {
  NodeSetUnion busy;
  for (const LiveNode& node : nodes) {
    const auto id = cluster.find_node(node.name);
    if (id && (!node.is("IDLE") || node.is("COMPLETING") || node.is("RESERVED") ||
               node.is("MAINTENANCE")))
      busy.add(*id);
  }
  return busy.result();
}

jobs::State Occupancy::state(const std::vector<std::size_t>& ended) const {
  jobs::State state = rest;
  auto next = ended.begin();
  for (std::size_t index = 0; index < holders.size(); ++index) {
    const Holder& holder = holders[index];
    if (next == ended.end() || *next != index) {
      state.allocations.insert(state.allocations.end(), holder.allocations.begin(),
                               holder.allocations.end());
      continue;
    }
    ++next;
    for (const LiveCount& held : holder.licenses) {
      for (jobs::LicenseUse& use : state.licenses) {
        if (use.name == held.name) use.in_use -= std::min(use.in_use, as_job_count(held.count));
      }
    }
  }
  return state;
}

Occupancy occupancy_for(const jobs::JobRequest& request, const LiveState& live,
                        const Cluster& cluster, std::time_t now) {
  return OccupancyBuilder(live, cluster).build(request, now);
}

bool reserves_cores(const LiveReservation& reservation, const Cluster& cluster) {
  std::uint64_t cores = 0;
  for (const NodeId node : defined_nodes(reservation.nodes, cluster))
    cores += cluster.kind_of(node).layout.cores();
  return !reservation.cores.empty() ||
         (reservation.core_count > 0 && reservation.core_count < cores);
}

}  // namespace slurmtopo
