#include "tools/apply/undo_harm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "model/schema/change_effects.hpp"
#include "parsers/conf/config_files.hpp"
#include "parsers/conf/slurm_hash.hpp"
#include "tools/apply/outcome.hpp"
#include "tools/apply/plan.hpp"

namespace slurmtopo::apply {
namespace {

/// Leaves the jobs that were submitted or have started since `earlier`.
void drop_jobs_known_to(const LiveState& earlier, LiveState& now) {
  std::set<std::pair<std::string_view, std::string_view>> known;
  for (const LiveJob& job : earlier.jobs) known.emplace(job.id, job.nodes);
  std::erase_if(now.jobs, [&](const LiveJob& job) { return known.contains({job.id, job.nodes}); });
}

}  // namespace

UndoHarm::UndoHarm(const Session& session, const ChangeRecord& record)
    : new_files_(&session.disk), way_back_{.files = Overlay(&new_files_)} {
  for (const FileStep& step : record.steps) {
    if (read_if_present(session.disk, session.path_of(step)) != step.after.content)
      is_written_ = false;
    if (step.after.content) {
      new_files_.write(session.path_of(step), *step.after.content);
    } else {
      new_files_.remove(session.path_of(step));
    }
  }
  for (const FileStep& step : std::views::reverse(record.steps))
    plan::propose_file(way_back_, session.path_of(step), step.before.content);
  new_config_ = session.read(new_files_);
  old_config_ = session.read(way_back_.files);
}

bool UndoHarm::is_possible() const {
  if (!old_config_->slurm_conf) return false;
  const plan::Diff back = plan::compare_configs({new_config_.get(), &new_files_},
                                                {old_config_.get(), &way_back_.files});
  const auto bears_jobs = [this](const plan::ValueChange& setting) {
    const Key key(setting.key);
    const ChangeEffect effect = effect_of_change(Section::global, key, old_config_->release);
    return key.is_any_of({"Licenses", "GresTypes", "MaxNodeCount", "DownNodes"}) ||
           effect.takes == ChangeEffect::Takes::idle_nodes || !effect.loss.empty();
  };
  const auto takes_away = [](const plan::GroupChange& partition) {
    return partition.change == plan::Change::removed || !partition.nodes_removed.empty() ||
           (partition.change == plan::Change::changed && !partition.values.empty());
  };
  return !back.nodes_removed.empty() || !back.nodes.empty() || !back.gres_settings.empty() ||
         std::ranges::any_of(back.partitions, takes_away) ||
         std::ranges::any_of(back.settings, bears_jobs);
}

std::optional<std::string> UndoHarm::to_jobs(LiveState now, const LiveState* earlier) const {
  if (earlier != nullptr) drop_jobs_known_to(*earlier, now);
  if (now.jobs.empty()) return std::nullopt;
  if (const auto ids = jobs_ended_by(*old_config_, now); !ids.empty())
    return fmt::format("end {}: {}", counted(ids.size(), "job"), some_ids(ids));
  const bool runs_other_files = now.config.runs_deployed_slurm_conf != is_written_ &&
                                slurm_hash(*new_config_) != slurm_hash(*old_config_);
  if (runs_other_files || !is_possible()) return std::nullopt;
  const Plan plan = make_plan({.source = Source::backup,
                               .deployed_files = new_files_,
                               .proposal = way_back_,
                               .before = *new_config_,
                               .after = *old_config_,
                               .loaded_files = new_files_,
                               .loaded = *new_config_,
                               .live = &now,
                               .policy = {.lint = {.least = lint::Level::fatal}}});
  const auto refusal = std::ranges::find(plan.refusals, guards::jobs.name, &Refusal::guard);
  if (refusal == plan.refusals.end()) return std::nullopt;
  return fmt::format("harm jobs ({})", refusal->objection.details.front());
}

}  // namespace slurmtopo::apply
