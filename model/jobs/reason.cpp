#include "model/jobs/reason.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/base/text.hpp"
#include "model/cluster/feature_index.hpp"
#include "model/jobs/selection/block_reach.hpp"

namespace slurmtopo::jobs {
namespace {

/// The sentences may use {asked}, {limit}, {name}, {detail}, {partition}, {gres}, {by}, {together},
/// {reach}, {asked_time}, {limit_time}, {asked_nodes}, {limit_nodes}, {asked_cpus} and
/// {asked_gres}.
struct Wording {
  Cause cause;
  std::string_view label;
  std::string_view sentence;
};

// clang-format off
constexpr auto wordings = std::to_array<Wording>({
    {Cause::none, "none", "{partition} has room for it"},
    {Cause::invalid_options, "invalid options", "{text}"},
    {Cause::no_default_partition, "no default partition", "it names no partition, and none has Default=YES"},
    {Cause::no_such_partition, "unknown partition", "there is no partition {name}"},
    {Cause::no_such_node, "unknown node", "there is no node {name}"},
    {Cause::no_such_feature, "unknown feature", "no node has the feature {name}"},
    {Cause::no_such_gres, "unknown GRES", "GresTypes does not list {name}"},
    {Cause::no_such_reservation, "unknown reservation", "there is no reservation {name}"},
    {Cause::license_count, "licenses", "it asks for {asked} of license {name}, but the cluster has {limit}"},
    {Cause::array_size, "array size", "its highest array index is {asked}, which MaxArraySize={limit} does not allow"},
    {Cause::array_tasks, "array size", "its array has {asked} tasks, which MaxJobCount={limit} does not allow"},
    {Cause::held, "held", "--hold keeps it pending until it is released"},
    {Cause::partition_closed, "partition closed", "{partition} has State={detail}, and no Alternate that takes jobs"},
    {Cause::partition_down, "partition down", "{partition} has State=DOWN"},
    {Cause::needs_reservation, "no reservation", "{partition} has ReqResv=YES, and the job names no reservation"},
    {Cause::needs_time_limit, "no time limit", "a job must have a time limit here"},
    {Cause::time_limit, "MaxTime", "it asks for a time limit of {asked_time}, but {partition} has MaxTime={limit_time}"},
    {Cause::most_nodes, "MaxNodes", "it asks for up to {asked_nodes}{by}, but {partition} allows {limit}"},
    {Cause::least_nodes, "MinNodes", "it asks for {asked_nodes}, but {partition} has MinNodes={limit}"},
    {Cause::partition_nodes, "nodes of the partition", "it needs {asked_nodes}, but {partition} has {limit}"},
    {Cause::partition_cpus, "CPUs of the partition", "it needs {asked_cpus}, but {partition} has {limit}{by}"},
    {Cause::memory_limit, "MaxMemPerNode", "it needs {asked} MB per node{by}, but {partition} allows {limit} MB"},
    {Cause::outside_partition, "node outside the partition", "it requires the node {name}, which is not in {partition}"},
    {Cause::excluded, "excluded nodes", "the job excludes them"},
    {Cause::outside_reservation, "outside the reservation", "they are not in the reservation {name}"},
    {Cause::features, "features", "they do not match the constraint {name}"},
    {Cause::lacks_gres, "missing GRES", "they have no {gres}"},
    {Cause::gres, "GRES of a node", "it needs {asked_gres} per node, but they have {limit}"},
    {Cause::sockets, "sockets of a node", "it needs {asked} sockets, but they have {limit}"},
    {Cause::cores, "cores of a socket", "it needs {asked} cores per socket, but they have {limit}"},
    {Cause::threads, "threads of a core", "it needs {asked} threads per core, but they have {limit}"},
    {Cause::disk, "TmpDisk", "it needs {asked} MB of temporary disk, but they have {limit} MB"},
    {Cause::cpus, "CPUs of a node", "it needs {asked_cpus} per node{by}, but they can give it only {limit}"},
    {Cause::cpu_limit, "MaxCPUsPerNode", "it needs {asked_cpus} per node{by}, but MaxCPUsPerNode allows it only {limit}"},
    {Cause::cpus_for_gres, "CPUs for GPUs", "it needs {asked_cpus} per node for its GPUs{by}, but they can give it only {limit}"},
    {Cause::memory, "memory of a node", "it needs {asked} MB per node{by}, but they have {limit} MB"},
    {Cause::unavailable, "unavailable nodes", "they are down, drained or not yet in service"},
    {Cause::reserved, "reserved nodes", "they are in reservation {name} during part of the job's time limit"},
    {Cause::planned, "planned nodes", "backfill has reserved them for this same job in a partition that Slurm tries first"},
    {Cause::held_by_others, "exclusive jobs", "they run other jobs, and either those jobs or this one need the node exclusively"},
    {Cause::gres_in_use, "GRES in use", "it needs {asked_gres} per node, but they have at most {limit} free"},
    {Cause::cpus_in_use, "CPUs in use", "it needs {asked_cpus} per node{by}, but they have at most {limit} free"},
    {Cause::memory_in_use, "memory in use", "it needs {asked} MB per node{by}, but they have at most {limit} MB free"},
    {Cause::required_node, "required node", "it requires the node {name}, which is ruled out"},
    {Cause::too_many_nodes, "too many nodes", "its other options need {asked_nodes}, but it is limited to {limit}"},
    {Cause::segment_size, "segment size", "its {limit_nodes} cannot be divided into segments of {asked}"},
    {Cause::segment_above_block, "segment size", "its segments have {asked_nodes}, but this release limits a segment to the base block size of {limit}"},
    {Cause::too_few_nodes, "too few nodes", "it needs {asked_nodes}{reach}, but {partition} has {at_most}{limit} that it can use"},
    {Cause::too_few_segments, "too few segments", "it needs {asked} segments of {together} nodes, each{reach}, but {partition} has room for {limit}"},
    {Cause::too_few_gres, "too few GRES", "it needs {asked_gres}{reach}, but the nodes that it can use in {partition} have at most {limit}"},
    {Cause::too_few_cpus, "too few CPUs", "it needs {asked_cpus}{by}{reach}, but the nodes that it can use in {partition} have at most {limit}"},
    {Cause::scattered_nodelist, "scattered nodes", "it must fit{reach}, but the nodes that it requires do not"},
    {Cause::not_contiguous, "contiguous nodes", "{partition} has too few consecutive nodes for --contiguous"},
    {Cause::search_fails, "Slurm's search", "Slurm finds no set of nodes{reach} in {partition} that fits its tasks, CPUs and GPUs together"},
    {Cause::surplus_nodes, "a node of each weight", "a bug in this release makes --spread-job take one node for each Weight or GPU count; that is {asked_nodes}, but the job is limited to {limit}"},
    {Cause::tasks_do_not_fit, "tasks do not fit", "the nodes that Slurm picks in {partition} hold only {limit} of its {asked} tasks"},
    {Cause::nodes_without_tasks, "nodes without tasks", "its GRES need {asked_nodes}, but it has tasks for only {limit} of them"},
    {Cause::rounded_memory, "memory of whole cores", "Slurm rounds it up to whole cores, sockets or nodes, so it needs {asked} MB{by} on a node that has {limit} MB free"},
    {Cause::licenses_in_use, "licenses in use", "it needs {asked} of license {name}, which has only {limit} free"},
    {Cause::starts_short, "fewer GPUs than asked", "it runs in {partition}, but a bug in this release gives it only {limit} of its {asked_gres}"},
    {Cause::not_modelled, "not modelled", "{text}"},
});
// clang-format on

static_assert(wordings.size() == static_cast<std::size_t>(Cause::not_modelled) + 1);
static_assert(std::ranges::is_sorted(wordings, {}, &Wording::cause));

const Wording& wording_of(Cause cause) { return wordings.at(static_cast<std::size_t>(cause)); }

/// Without commas, as the numbers beside it are, and as sbatch takes it.
std::string amount(Count count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string in_words(const Obstacle& obstacle, std::string_view partition, std::string_view reach) {
  const std::string name = printable(obstacle.name);
  const std::string type = obstacle.detail.empty() ? "" : printable(obstacle.detail) + " ";
  const bool is_gpu = name == "gpu";
  const std::string gres = is_gpu ? type + "GPU" : type + name;
  return fmt::format(
      fmt::runtime(wording_of(obstacle.cause).sentence), fmt::arg("asked", obstacle.asked),
      fmt::arg("limit", obstacle.limit), fmt::arg("text", name),
      fmt::arg("name", quote(obstacle.name)), fmt::arg("detail", obstacle.detail),
      fmt::arg("partition", partition), fmt::arg("gres", gres),
      fmt::arg("by", obstacle.detail.empty() ? "" : fmt::format(" (from {})", obstacle.detail)),
      fmt::arg("together", obstacle.together), fmt::arg("reach", reach),
      fmt::arg("at_most", reach.empty() ? "only " : "at most "),
      fmt::arg("asked_time", time_text(obstacle.asked)),
      fmt::arg("limit_time", time_text(obstacle.limit)),
      fmt::arg("asked_nodes", amount(obstacle.asked, "node")),
      fmt::arg("limit_nodes", amount(obstacle.limit, "node")),
      fmt::arg("asked_cpus", amount(obstacle.asked, "CPU")),
      fmt::arg("asked_gres",
               is_gpu ? amount(obstacle.asked, gres) : fmt::format("{} {}", obstacle.asked, gres)));
}

/// " in one block", or nothing where no topology is in the way.
std::string reach_of(const Answer& answer, const Cluster& cluster) {
  if (answer.obstacle.together == 0) return {};
  const ResolvedTopology& topology = resolve(cluster, *cluster.topology_of(*answer.partition));
  if (topology.kind() != TopologyKind::block) return " below one switch";
  return " in " + to_string(selection::Reach(topology,
                                             static_cast<std::uint32_t>(answer.obstacle.together)));
}

std::string suggestion_for(const Obstacle& obstacle, const Cluster& cluster) {
  std::vector<std::string_view> names;
  if (obstacle.cause == Cause::no_such_partition) {
    for (const Partition& partition : cluster.partitions) names.push_back(partition.name.value);
  } else if (obstacle.cause == Cause::no_such_feature) {
    for (const auto& [feature, nodes] : cluster.derived<FeatureIndex>().nodes)
      names.push_back(feature);
  }
  const auto meant = closest(obstacle.name, names);
  return meant ? fmt::format(", but there is {}", quote(*meant)) : "";
}

std::string sure_reason(const Answer& answer, const Cluster& cluster) {
  const Obstacle& obstacle = answer.obstacle;
  const std::string partition = answer.partition != nullptr
                                    ? "partition " + quote(answer.partition->name.value)
                                    : "the cluster";
  const std::string filter = answer.filter ? describe_drop(answer.filter) : "";
  if (answer.filter && obstacle.cause == Cause::too_few_nodes && obstacle.limit == 0 &&
      obstacle.together == 0) {
    return fmt::format("no node in {} can run the job: {}", partition, filter);
  }
  const std::string reason = in_words(obstacle, partition, reach_of(answer, cluster));
  if (!answer.filter) return reason + suggestion_for(obstacle, cluster);
  return fmt::format("{}{} {}", reason,
                     obstacle.cause == Cause::required_node ? " along with others:"
                                                            : "; other nodes are ruled out because",
                     filter);
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  constexpr std::array<std::string_view, 5> names{"starts", "waits", "never", "refused", "unknown"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string reason_of(const Answer& answer, const Cluster& cluster) {
  if (answer.verdict != Verdict::unknown) return sure_reason(answer, cluster);
  if (answer.otherwise == Verdict::unknown) return std::string(answer.doubt);
  return fmt::format("{}. Apart from that, the verdict is '{}': {}", answer.doubt,
                     to_string(answer.otherwise), sure_reason(answer, cluster));
}

std::string describe_drop(const Obstacle& obstacle) { return in_words(obstacle, {}, {}); }

std::string_view label_of(Cause cause) { return wording_of(cause).label; }

std::string time_text(Count minutes) {
  constexpr Count day = Count{24} * 60;
  if (minutes == no_limit) return "UNLIMITED";
  if (minutes < day) return fmt::format("{}:{:02}:00", minutes / 60, minutes % 60);
  return fmt::format("{}-{:02}:{:02}:00", minutes / day, minutes % day / 60, minutes % 60);
}

}  // namespace slurmtopo::jobs
