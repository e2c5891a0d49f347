#include "tools/cli/apply/input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "parsers/conf/cluster_reader.hpp"
#include "tools/system/host.hpp"

namespace slurmtopo::commands {
namespace {

namespace fs = std::filesystem;
using apply::Source;

fs::path deployed_path(const Site& site, const apply::FileStep& step) {
  return (site.directory / step.name).lexically_normal();
}

bool is_public(const fs::path& file) {
  return (fs::status(file).permissions() & fs::perms::others_read) != fs::perms::none;
}

}  // namespace

ApplyInput::ApplyInput(const Invocation& invocation) {
  const auto& operands = invocation.operands();
  if (invocation.has("rollback")) {
    if (operands.empty()) return;
    throw Error("--rollback takes no file", "it returns to the last backup");
  }
  if (operands.size() != 1) {
    throw Error("apply takes one topology file or config directory",
                "name it, or give '-' for standard input, or --rollback");
  }
  path_ = operands.front();
  std::error_code unreadable;
  if (!is_standard_input() && fs::is_directory(path_, unreadable)) {
    source_ = Source::directory;
    if (!fs::equivalent(path_, invocation.site().directory, unreadable)) staged_ = path_;
    return;
  }
  source_ = Source::topology_file;
  topology_ = plan::recognise_topology(sys::read_input(path_), sys::input_name(path_));
}

std::string ApplyInput::name() const {
  return source_ == Source::backup ? "--rollback" : sys::input_name(path_);
}

plan::Proposal ApplyInput::propose(const Site& site, const Files& files,
                                   const Cluster& deployed) const {
  if (source_ == Source::topology_file) return plan::propose_topology(files, deployed, topology_);
  if (!staged_.empty()) {
    const auto staged =
        read_cluster(files, {staged_, site.installed_at}, site.release, site.facts());
    return plan::propose_directory(files, deployed, *staged);
  }
  plan::Proposal proposal{.files = Overlay(&files)};
  if (!backup_) return proposal;
  for (const apply::FileStep& step : std::views::reverse(backup_->record.steps)) {
    plan::propose_file(proposal, deployed_path(site, step), step.before.content);
  }
  return proposal;
}

std::vector<fs::path> ApplyInput::edited_since(const Site& site,
                                               const plan::Proposal& proposal) const {
  std::vector<fs::path> edited;
  if (!backup_) return edited;
  for (const apply::FileStep& step : backup_->record.steps) {
    const auto change =
        std::ranges::find(proposal.changes, deployed_path(site, step), &plan::FileChange::path);
    if (change != proposal.changes.end() && change->before != step.after.content)
      edited.push_back(change->path);
  }
  return edited;
}

apply::FileState ApplyInput::new_state(const Site& site, const apply::FileStep& step) const {
  if (backup_) {
    const auto& steps = backup_->record.steps;
    const auto old = std::ranges::find(steps, step.name, &apply::FileStep::name);
    if (old != steps.end()) return old->before;
  }
  apply::FileState state = step.after;
  if (!state.content) return state;
  // Whoever reads slurm.conf needs the new file too, unless it was staged as a secret.
  state.like = step.before.content ? step.before.like : site.directory / "slurm.conf";
  const fs::path staged_file = staged_ / step.name;
  if (!step.before.content && !staged_.empty() && fs::exists(staged_file) &&
      fs::exists(staged_ / "slurm.conf") && !is_public(staged_file) &&
      (is_public(staged_ / "slurm.conf") || !fs::exists(state.like))) {
    state.like = staged_file;
  }
  return state;
}

apply::ChangeRecord ApplyInput::record(const Site& site,
                                       std::span<const plan::FileChange> writes) const {
  apply::ChangeRecord record{.time = apply::utc_now()};
  if (backup_) record.undoes = backup_->number;
  for (const plan::FileChange& write : writes) {
    const fs::path name = write.path.lexically_relative(site.directory.lexically_normal());
    const bool is_inside = !name.empty() && *name.begin() != "..";
    std::error_code no_link;
    apply::FileStep step{
        .name = is_inside ? name : fs::absolute(write.path),
        .before = {write.before, write.path, fs::read_symlink(write.path, no_link)},
        .after = {write.after}};
    step.after = new_state(site, step);
    record.steps.push_back(std::move(step));
  }
  return record;
}

void check_controller_may_read(const Site& site, const apply::ChangeRecord& record,
                               const Cluster& after, const LiveConfig& config) {
  // "slurm(401)"
  const auto user = split(live_value(config.values, "SlurmUser"), "()");
  const std::uint64_t uid = user.empty() ? 0 : parse_decimal(user.back()).value_or(0);
  // The controller has read this one, so here owner and mode do not tell.
  if (sys::is_closed_to(site.directory / "slurm.conf", uid)) return;
  std::vector<fs::path> files;
  for (const apply::FileStep& step : record.steps) {
    if (step.after.content && !step.before.content) files.push_back(step.after.like);
  }
  if (const TopologyFile* file = after.loaded_topology_file())
    files.push_back(after.sources[file->file].path);
  for (const fs::path& file : files) {
    if (!sys::is_closed_to(file, uid)) continue;
    throw Error(
        fmt::format("SlurmUser {} could not read {}", quote(user.front()), quote(file.native())),
        "it keeps its owner and mode: give it to that user, or make it readable");
  }
}

}  // namespace slurmtopo::commands
