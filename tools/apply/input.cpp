#include "tools/apply/input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace slurmtopo::apply {
namespace {

namespace fs = std::filesystem;

/// Whether the owner and mode of a file surely keep a user, who is not in root's group, out.
bool is_closed_to(const std::optional<sys::FileStatus>& file, std::uint64_t user) {
  if (user == 0 || !file || file->st_uid == user) return false;
  const bool group_may_read =
      (file->st_mode & S_IRGRP) != 0 && (file->st_gid != 0 || file->has_acl);
  return (file->st_mode & S_IROTH) == 0 && !group_may_read;
}

FileState new_state(const Session& session, const Input& input, const FileStep& step) {
  if (input.backup) {
    const auto& steps = input.backup->record.steps;
    const auto old = std::ranges::find(steps, step.name, &FileStep::name);
    if (old != steps.end()) return old->before;
  }
  FileState state = step.after;
  if (!state.content) return state;
  // Whoever reads slurm.conf needs the new file too, unless it was staged as a secret.
  state.like = step.before.content ? step.before.like : session.target.directory / "slurm.conf";
  if (step.before.content || input.staged.empty()) return state;
  const auto file = session.disk.status(input.staged / step.name);
  const auto slurm_conf = session.disk.status(input.staged / "slurm.conf");
  if (file && slurm_conf && (file->st_mode & S_IROTH) == 0 &&
      ((slurm_conf->st_mode & S_IROTH) != 0 || !session.disk.exists(state.like))) {
    state.like = input.staged / step.name;
  }
  return state;
}

}  // namespace

plan::Proposal Input::propose(const Session& session, const Files& files,
                              const Cluster& deployed) const {
  if (source == Source::topology_file) return plan::propose_topology(files, deployed, topology);
  if (!staged.empty()) {
    const Target& target = session.target;
    const auto wanted =
        read_cluster(files, {staged, target.installed_at}, target.release, target.facts);
    return plan::propose_directory(files, deployed, *wanted);
  }
  plan::Proposal proposal{.files = Overlay(&files)};
  if (!backup) return proposal;
  for (const FileStep& step : std::views::reverse(backup->record.steps)) {
    plan::propose_file(proposal, session.path_of(step), step.before.content);
  }
  return proposal;
}

std::vector<fs::path> Input::edited_since(const Session& session,
                                          const plan::Proposal& proposal) const {
  std::vector<fs::path> edited;
  if (!backup) return edited;
  for (const FileStep& step : backup->record.steps) {
    const auto change =
        std::ranges::find(proposal.changes, session.path_of(step), &plan::FileChange::path);
    if (change != proposal.changes.end() && change->before != step.after.content)
      edited.push_back(change->path);
  }
  return edited;
}

apply::ChangeRecord Input::record(const Session& session,
                                  std::span<const plan::FileChange> writes) const {
  ChangeRecord record{.time = utc_now()};
  if (backup) record.undoes = backup->number;
  for (const plan::FileChange& write : writes) {
    const fs::path inner =
        write.path.lexically_relative(session.target.directory.lexically_normal());
    const bool is_inside = !inner.empty() && *inner.begin() != "..";
    FileStep step{.name = is_inside ? inner : fs::absolute(write.path),
                  .before = {write.before, write.path, session.disk.read_link(write.path)},
                  .after = {write.after}};
    step.after = new_state(session, *this, step);
    record.steps.push_back(std::move(step));
  }
  return record;
}

void check_controller_may_read(const Session& session, const ChangeRecord& record,
                               const Cluster& after, const LiveConfig& config) {
  // "slurm(401)"
  const auto user = split(live_value(config.values, "SlurmUser"), "()");
  const std::uint64_t uid = user.empty() ? 0 : parse_decimal(user.back()).value_or(0);
  // The controller has read this one, so here owner and mode do not tell.
  if (is_closed_to(session.disk.status(session.target.directory / "slurm.conf"), uid)) return;
  std::vector<fs::path> files;
  for (const FileStep& step : record.steps) {
    if (step.after.content && !step.before.content) files.push_back(step.after.like);
  }
  if (const TopologyFile* file = after.loaded_topology_file())
    files.push_back(after.sources[file->file].path);
  for (const fs::path& file : files) {
    if (!is_closed_to(session.disk.status(file), uid)) continue;
    throw Error(
        fmt::format("SlurmUser {} could not read {}", quote(user.front()), quote(file.native())),
        "it keeps its owner and mode: give it to that user, or make it readable");
  }
}

}  // namespace slurmtopo::apply
