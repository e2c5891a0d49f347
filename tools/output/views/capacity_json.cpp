#include <nlohmann/json.hpp>

#include "model/jobs/capacity.hpp"
#include "parsers/hostlist/fold.hpp"
#include "tools/output/json_text.hpp"
#include "tools/output/views/capacity.hpp"

namespace slurmtopo::views {
namespace {

Json ranges_json(const SizeRanges& ranges) {
  Json list = Json::array();
  for (const auto [first, last] : ranges) list.push_back({{"from", first}, {"to", last}});
  return list;
}

Json fits_json(Outcome outcome) {
  return outcome == Outcome::unknown ? Json() : Json(outcome == Outcome::starts);
}

Json standing_json(const Cluster& cluster, const PartitionStatus& status) {
  return {{"name", status.partition->name.value},
          {"state", to_string(status.state)},
          {"unavailable", fold(status.unavailable, cluster)}};
}

Json partition_json(const Cluster& cluster, const PartitionStatus& status) {
  const Placement placement = status.placement(cluster);
  const Topology* topology = cluster.topology_of(*status.partition);
  const auto largest = placement.largest_job();
  const JobSizes sizes = placement.sizes();
  Json item = standing_json(cluster, status);
  item["topology"] = topology == nullptr ? Json() : Json(topology->name.value);
  item["placed_by"] = to_string(placement.kind());
  item["available_nodes"] = placement.nodes().size();
  item["largest_job"] = largest ? Json(*largest) : Json();
  if (status.busy) {
    const Placement now = status.placement(cluster, *status.busy);
    const auto largest_now = now.largest_job();
    item["idle_nodes"] = now.nodes().size();
    item["largest_job_now"] = largest_now ? Json(*largest_now) : Json();
  }
  item["possible_sizes"] = ranges_json(sizes.possible);
  item["impossible_sizes"] = ranges_json(sizes.impossible);
  item["unknown_sizes"] = ranges_json(sizes.unknown);

  item["recommended_segment"] = Json();
  item["segments"] = Json::array();
  for (const SegmentUse& use : segment_uses(cluster, *status.partition, placement)) {
    item["segments"].push_back(
        {{"segment", use.segment}, {"usable", use.usable}, {"stranded", use.stranded}});
    if (use.is_recommended) item["recommended_segment"] = use.segment;
  }
  return item;
}

}  // namespace

std::string capacity_json(const Cluster& cluster, std::span<const PartitionStatus> partitions) {
  Json list = Json::array();
  for (const PartitionStatus& status : partitions) list.push_back(partition_json(cluster, status));
  return json_text({{"slurm_version", cluster.release.name()}, {"partitions", std::move(list)}});
}

std::string answers_json(const Cluster& cluster, JobShape job, std::span<const Answer> answers) {
  Json list = Json::array();
  for (const auto& [status, verdict, now] : answers) {
    Json item = standing_json(cluster, status);
    item["fits"] = fits_json(verdict.outcome);
    if (now) item["fits_now"] = fits_json(now->outcome);
    item["reason"] = verdict.reason;
    item["split"] = Json::array();
    for (const auto& [unit, nodes] : verdict.split) {
      item["split"].push_back({{"name", unit.empty() ? Json() : Json(unit)},
                               {"nodes", fold(nodes, cluster)},
                               {"node_count", nodes.size()}});
    }
    list.push_back(std::move(item));
  }
  return json_text({{"slurm_version", cluster.release.name()},
                    {"nodes", job.nodes},
                    {"segment", job.segment == 0 ? Json() : Json(job.segment)},
                    {"fits", fits_json(best_outcome(answers))},
                    {"partitions", std::move(list)}});
}

}  // namespace slurmtopo::views
