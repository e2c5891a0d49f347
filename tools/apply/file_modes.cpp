#include "tools/apply/file_modes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/secrets.hpp"

namespace slurmtopo::apply {
namespace {

namespace fs = std::filesystem;

constexpr mode_t run_bits = S_IXUSR | S_IXGRP | S_IXOTH;
constexpr mode_t read_bits = S_IRUSR | S_IRGRP | S_IROTH;

bool is_private(mode_t mode) { return (mode & S_IROTH) == 0; }

bool holds_a_secret(const std::string& content) { return hide_secrets(content) != content; }

/// A file in a closed directory is as private as that.
mode_t staged_mode(const Session& session, const fs::path& staged, const fs::path& name,
                   mode_t mode) {
  for (fs::path above = name.parent_path(); above.has_filename(); above = above.parent_path()) {
    const auto directory = session.disk.status(staged / above);
    if (directory && (directory->st_mode & S_IXOTH) == 0) mode &= ~mode_t{S_IRWXO};
    if (directory && (directory->st_mode & S_IXGRP) == 0) mode &= ~mode_t{S_IRWXG};
  }
  return mode & ACCESSPERMS;
}

/// Under umask 077 every file is private, slurm.conf too, whatever the admin meant. Then a file
/// that Slurm needs open, or that was open so far and gains no secret, is not taken as one.
bool is_meant_private(const Session& session, const fs::path& staged, const FileStep& step) {
  const auto slurm_conf = session.disk.status(staged / "slurm.conf");
  if (!slurm_conf) return false;
  if (!is_private(slurm_conf->st_mode)) return true;
  if (!session.disk.exists(session.target.slurm_conf())) return true;
  if (std::ranges::count(main_files, step.name.native()) > 0) return false;
  return !step.before.content || holds_a_secret(step.after.content.value_or(""));
}

bool is_included_in(const Cluster& cluster, const ConfFile& conf, const fs::path& path) {
  return std::ranges::any_of(conf.includes, [&](const Include& include) {
    return include.file != no_file && cluster.sources[include.file].path == path;
  });
}

void check_slurm_user_reads(const Session& session, const ChangeRecord& record,
                            const Cluster& after, const Account& user) {
  const auto is_closed = [&](const fs::path& path) {
    const auto file = status_after(session, record, path);
    return file && user.is_denied(*file, S_IROTH);
  };
  // The controller has read this one, so here owner and mode do not tell.
  const auto slurm_conf = session.disk.status(session.target.slurm_conf());
  if (slurm_conf && user.is_denied(*slurm_conf, S_IROTH)) return;
  std::vector<fs::path> files;
  for (const FileStep& step : record.steps) {
    const fs::path path = session.path_of(step);
    const bool is_config =
        std::ranges::count(config_files, step.name.native(), &ConfigFile::name) > 0 ||
        std::ranges::any_of(after.conf_files(), [&](const ConfFile* conf) {
          return is_included_in(after, *conf, path);
        });
    if (is_config && (!step.before.content || step.after.mode)) files.push_back(path);
  }
  if (const TopologyFile* file = after.loaded_topology_file())
    files.push_back(after.sources[file->file].path);
  const auto closed = std::ranges::find_if(files, is_closed);
  if (closed == files.end()) return;
  throw Error(
      fmt::format("SlurmUser {} could not read {}", quote(user.name), quote(closed->native())),
      "apply keeps the file's owner and mode: give it to that user, or make it readable");
}

void check_users_read(Session& session, const ChangeRecord& record, const Cluster& after) {
  const auto slurm_conf = status_after(session, record, session.target.slurm_conf());
  if (!after.slurm_conf || !slurm_conf || is_private(slurm_conf->st_mode)) return;
  for (const FileStep& step : record.steps) {
    if (!step.after.content || !step.after.mode || !is_private(*step.after.mode) ||
        !is_included_in(after, *after.slurm_conf, session.path_of(step))) {
      continue;
    }
    const std::string message = fmt::format(
        "{} is staged as private, and sbatch and srun fail for a user who cannot read an Include",
        quote(step.name.native()));
    if (!holds_a_secret(*step.after.content))
      throw Error(
          message,
          "make the staged file, and any subdirectory above it, readable with 'chmod a+rX'");
    session.console.warn(message, "it holds a password, so it stays private");
  }
}

}  // namespace

void choose_attributes(const Session& session, const fs::path& staged, FileStep& step) {
  FileState& state = step.after;
  if (!state.content) return;
  // Whoever reads slurm.conf needs a new file too, unless it was staged as private.
  state.like = step.before.content ? step.before.like : session.target.slurm_conf();
  const auto file = staged.empty() ? std::nullopt : session.disk.status(staged / step.name);
  if (!file) return;
  const auto model = session.disk.status(state.like);
  const mode_t given = staged_mode(session, staged, step.name, file->st_mode);
  const mode_t usual = model ? model->st_mode & ALLPERMS : given & ~mode_t{S_IWGRP | S_IWOTH};
  const bool was_private = step.before.content && is_private(usual);
  if (is_private(given) && !was_private && is_meant_private(session, staged, step)) {
    // The group's bits are meant for the group that it was staged with.
    const bool keeps_group = !step.before.content || (model && model->st_gid == file->st_gid);
    state.mode = keeps_group ? given : given & S_IRWXU;
    if (!step.before.content) state.like = staged / step.name;
  } else if ((given & S_IXUSR) != 0 && (usual & run_bits) == 0) {
    state.mode = usual | ((usual & read_bits) >> 2U);
  }
  if (state.mode && step.before.content) step.before.mode = usual;
}

std::optional<sys::FileStatus> status_after(const Session& session, const ChangeRecord& record,
                                            const fs::path& path) {
  auto file = session.disk.status(path);
  const auto step =
      std::ranges::find(record.steps, session.name_of(path.lexically_normal()), &FileStep::name);
  if (step == record.steps.end()) return file;
  if (!step->after.content) return std::nullopt;
  if (!file) file = session.disk.status(step->after.like);
  if (!file) file.emplace().st_mode = S_IFREG | S_IWUSR | read_bits;
  if (step->after.mode) file->st_mode = S_IFREG | *step->after.mode;
  return file;
}

Account slurm_user(const LiveConfig& config) {
  return {std::string(config.user_name()), config.user_id()};
}

void check_readers(Session& session, const ChangeRecord& record, const Cluster& after,
                   const LiveState* live) {
  if (live != nullptr) check_slurm_user_reads(session, record, after, slurm_user(live->config));
  check_users_read(session, record, after);
}

}  // namespace slurmtopo::apply
