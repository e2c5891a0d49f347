#include "tools/diff/formats.hpp"

#include <nlohmann/json.hpp>

#include "model/jobs/reason.hpp"
#include "parsers/hostlist/fold.hpp"
#include "tools/output/reports/formats.hpp"

namespace slurmtopo::plan {
namespace {

class DiffJson {
 public:
  explicit DiffJson(const Diff& diff) : diff_(&diff) {}

  [[nodiscard]] Json whole() const {
    return {{"slurm_version", diff_->release.name()},
            {"different", !diff_->empty()},
            {"topologies", of(diff_->topologies)},
            {"settings", of(diff_->settings)},
            {"nodes_added", of(diff_->nodes_added)},
            {"nodes_removed", of(diff_->nodes_removed)},
            {"nodes", of(diff_->nodes)},
            {"partitions", of(diff_->partitions)},
            {"node_sets", of(diff_->node_sets)},
            {"gres_settings", of(diff_->gres_settings)},
            {"cgroup_settings", of(diff_->cgroup_settings)},
            {"other_files", of(diff_->other_files)},
            {"needs_restart", diff_->needs_restart},
            {"features_gone", diff_->features_gone},
            {"gres_gone", diff_->gres_gone},
            {"largest_jobs", of(diff_->largest_jobs)},
            {"jobs_lost", of(diff_->jobs.lost)},
            {"jobs_gained", of(diff_->jobs.gained)},
            {"jobs_not_checked", diff_->jobs.not_checked},
            {"replay", diff_->replay ? of(*diff_->replay) : Json()},
            {"findings_added", of(diff_->findings_added)},
            {"findings_cleared", of(diff_->findings_cleared)}};
  }

 private:
  template <class Item>
  [[nodiscard]] Json of(const std::vector<Item>& items) const {
    Json list = Json::array();
    for (const Item& item : items) list.push_back(of(item));
    return list;
  }

  template <class Value>
  static Json of(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
  }

  static Json name_or_null(const std::string& name) { return name.empty() ? Json() : Json(name); }

  [[nodiscard]] Json of(const NodeSet& nodes) const {
    return fold(diff_->names.of(nodes), diff_->release);
  }

  static Json of(const ValueChange& value) {
    return {{"key", value.key}, {"before", of(value.before)}, {"after", of(value.after)}};
  }

  [[nodiscard]] Json of(const NodeChange& change) const {
    Json item = of(change.value);
    item["nodes"] = of(change.nodes);
    return item;
  }

  [[nodiscard]] Json of(const GroupChange& group) const {
    return {{"change", to_string(group.change)},        {"name", group.name},
            {"old_name", name_or_null(group.old_name)}, {"nodes_added", of(group.nodes_added)},
            {"nodes_removed", of(group.nodes_removed)}, {"values", of(group.values)}};
  }

  [[nodiscard]] Json of(const Move& move) const {
    return {{"nodes", of(move.nodes)},
            {"from", name_or_null(move.from)},
            {"to", name_or_null(move.to)}};
  }

  static Json of(const Regrouping& aggregate) {
    return {{"size", aggregate.size}, {"before", aggregate.before}, {"after", aggregate.after}};
  }

  [[nodiscard]] Json of(const TopologyDiff& topology) const {
    return {{"change", to_string(topology.change)},
            {"name", topology.name},
            {"file", file_name(topology.format)},
            {"type", to_string(topology.kind)},
            {"read_by_slurm", topology.is_read},
            {"values", of(topology.values)},
            {"units", of(topology.units)},
            {"moves", of(topology.moves)},
            {"reordered", topology.reordered},
            {"regrouped", of(topology.regrouped)},
            {"nodes_added", of(topology.nodes_added)},
            {"nodes_removed", of(topology.nodes_removed)},
            {"nodes_moved", of(topology.nodes_moved)}};
  }

  static Json of(const LargestJob& job) {
    return {{"partition", name_or_null(job.partition)},
            {"before", of(job.before)},
            {"after", of(job.after)}};
  }

  static Json of(const JobExample& job) {
    return {{"partition", name_or_null(job.partition)},
            {"options", job.options},
            {"verdict", jobs::to_string(job.verdict)},
            {"reason", job.reason}};
  }

  static Json of(const ReplayGroup& group) {
    return {{"cause", group.cause},     {"jobs", group.jobs},
            {"line", group.line},       {"id", name_or_null(group.id)},
            {"options", group.options}, {"reason", name_or_null(group.reason)}};
  }

  [[nodiscard]] Json of(const Replay& replay) const {
    return {{"jobs", replay.jobs},
            {"starting", replay.starting},
            {"lost", jobs_in(replay.lost)},
            {"lost_by_cause", of(replay.lost)},
            {"starting_with_neither", of(replay.starting_with_neither)},
            {"not_judged", of(replay.not_judged)},
            {"not_checked", replay.not_checked}};
  }

  static Json of(const FindingChanges& changes) {
    Json list = Json::array();
    lint::append_findings({changes.cluster, changes.findings, changes.stand_in}, list);
    return list;
  }

  const Diff* diff_;
};

}  // namespace

std::string diff_json(const Diff& diff) { return json_text(DiffJson(diff).whole()); }

}  // namespace slurmtopo::plan
