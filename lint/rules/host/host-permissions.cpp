#include <fmt/format.h>

#include <set>

#include "lint/engine/rule.hpp"
#include "lint/rules/host/shared/host_checks.hpp"
#include "model/base/text.hpp"
#include "model/cluster/file_use.hpp"
#include "model/releases/files.hpp"

namespace slurmtopo::lint::host_permissions {
namespace {

namespace fs = std::filesystem;

/// A file of the config, where Slurm finds it.
struct Part {
  fs::path path;
  Span span;

  [[nodiscard]] std::string name() const { return printable(path.filename().native()); }
};

/// The file itself comes first.
std::vector<Part> parts_of(const Cluster& cluster, const ConfigFile& file) {
  const auto& host = cluster.derived<ThisHost>();
  const auto part = [&](FileId id) {
    return Part{host.locate_source(cluster.sources[id].path), {id, 0, 0}};
  };
  if (file.name == "topology.yaml" && cluster.topology_yaml)
    return {part(cluster.topology_yaml->file)};
  const ConfFile* conf = cluster.conf_of(file);
  if (conf == nullptr) {
    if (!is_present(cluster, file)) return {};
    const Field* loader = loader_of(cluster, file);
    return {{host.locate(file.name), loader != nullptr ? loader->span : Span{}}};
  }
  std::vector<Part> parts{part(conf->file)};
  std::set<FileId> seen{no_file, conf->file};
  for (const Include& include : conf->includes) {
    if (seen.insert(include.file).second) parts.push_back(part(include.file));
  }
  return parts;
}

/// slurmdbd/read_config.c: read_slurmdbd_conf
void check_slurmdbd_conf(const Cluster& cluster, std::span<const Part> parts, Report& report) {
  const auto& host = cluster.derived<ThisHost>();
  const bool is_lenient = cluster.release.has(behaviour::slurmdbd_conf_may_be_roots);
  for (const Part& part : parts) {
    const bool is_main = &part == parts.data();
    const auto file = host.view->status(part.path);
    if (!file || (!is_main && !cluster.release.has(behaviour::slurmdbd_includes_are_private)))
      continue;
    const mode_t mode = file->st_mode & ACCESSPERMS;
    if (mode != 0600 && (mode != 0640 || !is_lenient || !is_main)) {
      report.add(
          stopping(Daemon::slurmdbd,
                   {.span = part.span,
                    .message = fmt::format("{} has mode {:03o}, and must have 600{}", part.name(),
                                           mode, is_lenient && is_main ? " or 640" : ""),
                    .help = "run 'chmod 600' on it"}));
    }
    const Field* named = is_main ? host.user_field(Daemon::slurmdbd) : nullptr;
    const auto user =
        named != nullptr ? host.view->find_user(std::string(named->value)) : std::nullopt;
    if (!user || user->id == file->st_uid || (is_lenient && file->st_uid == 0)) continue;
    report.add(
        stopping(Daemon::slurmdbd,
                 {.span = named->span,
                  .message = fmt::format("slurmdbd.conf belongs to uid {}, not to SlurmUser {}",
                                         file->st_uid, quote(user->name)),
                  .help = fmt::format("run 'chown {}' on it", printable(user->name))}));
  }
}

void check_part(const Cluster& cluster, const ConfigFile& file, const Part& part, Report& report) {
  const auto& host = cluster.derived<ThisHost>();
  const auto status = host.view->status(part.path);
  if (!status) return;
  if ((status->st_mode & S_IWOTH) != 0) {
    report.add({.span = part.span,
                .message = fmt::format("{} is world-writable", part.name()),
                .given_level = Level::warning,
                .effect = "any user can change what the daemons do",
                .help = "run 'chmod o-w' on it"});
  }
  NeededPath needed{part.name(), part.span, part.path};
  if (const auto daemon = reader_here(cluster, file)) {
    needed.daemon = *daemon;
    if (!check_needed_path(cluster, needed, report)) return;
  }
  if (file.section != Section::global && file.name != "plugstack.conf" &&
      file.reader != ConfigFile::Reader::commands)
    return;
  needed.user = any_user();
  needed.harm = {PathKey::Harm::Degree::minor, "sbatch and srun fail for them on this host"};
  check_needed_path(cluster, needed, report);
}

void check(const Cluster& cluster, Report& report) {
  const auto& host = cluster.derived<ThisHost>();
  if (host.daemons.empty()) return;
  for (const ConfigFile& file : config_files) {
    if (!is_in_use(cluster, file)) continue;
    const std::vector<Part> parts = parts_of(cluster, file);
    if (file.role != ConfigFile::Role::database) {
      for (const Part& part : parts) check_part(cluster, file, part, report);
    } else if (host.runs(Daemon::slurmdbd)) {
      check_slurmdbd_conf(cluster, parts, report);
    }
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "host-permissions",
    .level = Level::fatal,
    .summary = "The owner or mode of a config file stops a daemon or the users from using it.",
    .why =
        "slurmdbd insists that slurmdbd.conf is private and belongs to its SlurmUser. The "
        "controller reads its files as SlurmUser, and every user's commands read slurm.conf and "
        "plugstack.conf.",
    .varies_by_run = true,
    .bad = {.slurm_conf = "NodeName=n[01-04] CPUs=4 RealMemory=8000\n"
                          "PartitionName=batch Nodes=ALL Default=YES DefMemPerCPU=1000\n",
            .other_name = "slurmdbd.conf",
            .other = "DbdHost=head\n"
                     "StorageType=accounting_storage/mysql\n",
            .host = "-rw-r--r-- root slurmdbd.conf\n"},
    .good = {.host = "-rw------- root slurmdbd.conf\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::host_permissions
