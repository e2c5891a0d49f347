#include "tools/why/report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "model/base/text.hpp"
#include "model/jobs/reason.hpp"
#include "parsers/hostlist/fold.hpp"
#include "parsers/jobs/option_table.hpp"
#include "parsers/jobs/options.hpp"

namespace slurmtopo::why {
namespace {

/// An option that sbatch does not know is mostly a typo.
std::string typo_in(const jobs::JobRequest& job) {
  std::vector<std::string_view> names;
  for (const sbatch::Option& option : sbatch::all_options()) names.push_back(option.name);
  for (const jobs::OtherOption& option : job.others) {
    const auto meant = option.effect == jobs::OtherOption::Effect::foreign
                           ? closest(option.name, names)
                           : std::nullopt;
    if (meant) return fmt::format(". Is {} a typo for --{}?", quote("--" + option.name), *meant);
  }
  return {};
}

void add_place(Json& object, Span span, const Sources& sources) {
  object["file"] = span.known() ? Json(sources[span.file].path.string()) : Json();
  object["line"] = span.known() ? Json(sources.position(span.file, span.begin).line) : Json();
}

Json partition_json(const jobs::PartitionTrace& trace, const Cluster& cluster) {
  Json partition{{"name", trace.answer.partition->name.value},
                 {"reason", jobs::reason_of(trace.answer, cluster)},
                 {"dropped", Json::array()},
                 {"usable", Json::array()}};
  for (const auto& [obstacle, nodes] : trace.dropped) {
    Json& step = partition["dropped"].emplace_back(Json{{"nodes", fold(nodes, cluster)},
                                                        {"count", nodes.size()},
                                                        {"reason", jobs::describe_drop(obstacle)}});
    add_place(step, obstacle.span, cluster.sources);
  }
  for (const auto& [nodes, tasks, cpus, gpus, memory] : trace.usable) {
    partition["usable"].push_back({{"nodes", fold(nodes, cluster)},
                                   {"count", nodes.size()},
                                   {"tasks", tasks},
                                   {"cpus", cpus},
                                   {"gpus", gpus},
                                   {"memory", memory}});
  }
  return partition;
}

}  // namespace

Report::Report(const jobs::JobRequest& job, const jobs::Scheduler& scheduler)
    : cluster(&scheduler.cluster()),
      request(&job),
      explanation(scheduler.explain(job)),
      reason(jobs::reason_of(explanation.answer, *cluster) + typo_in(job)),
      alternatives(alternatives_to(job, explanation.answer, scheduler)) {}

Json report_json(const Report& report) {
  const Cluster& cluster = *report.cluster;
  const jobs::Answer& answer = report.explanation.answer;
  Json document{{"verdict", jobs::to_string(answer.verdict)}, {"reason", report.reason}};
  add_place(document, answer.root().span, cluster.sources);
  document["slurm_version"] = cluster.release.name();
  document["options"] = to_sbatch_options(*report.request);
  document["partition"] = answer.partition != nullptr ? Json(answer.partition->name.value) : Json();
  const NodeSet& nodes = report.explanation.nodes;
  document["nodes"] = nodes.empty() ? Json() : Json(fold(nodes, cluster));
  document["partitions"] = Json::array();
  for (const jobs::PartitionTrace& trace : report.explanation.partitions)
    document["partitions"].push_back(partition_json(trace, cluster));
  document["alternatives"] = Json::array();
  for (const Alternative& alternative : report.alternatives)
    document["alternatives"].push_back(to_sbatch_options(alternative.request));
  document["blocking_jobs"] = report.blocking_jobs;
  document["not_checked"] = report.explanation.not_checked;
  return document;
}

}  // namespace slurmtopo::why
