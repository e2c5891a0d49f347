#include "lint/rules/host/shared/host_checks.hpp"

#include <fmt/format.h>

#include "model/base/text.hpp"
#include "model/releases/files.hpp"

namespace slurmtopo::lint {
namespace {

std::string help_for_path(const PathFault& fault, const Account& user) {
  switch (fault.kind) {
    case PathFault::Kind::missing: return "put it in place, or correct the path";
    case PathFault::Kind::denied:
      return fmt::format("change its owner or mode, so that {} can use it", printable(user.name));
    case PathFault::Kind::exposed: return "run 'chmod 600' on it";
    case PathFault::Kind::hidden: return "lint as root to check it";
    default:
      return "start it with a #! line that names an installed interpreter and ends in a Unix line "
             "ending";
  }
}

}  // namespace

Finding stopping(Daemon daemon, Finding finding) {
  finding.given_level = daemon == Daemon::slurmctld ? Level::fatal : Level::error;
  finding.effect = fmt::format("{} will not start on this host", to_string(daemon));
  return finding;
}

std::optional<Daemon> reader_here(const Cluster& cluster, const ConfigFile& file) {
  using Reader = ConfigFile::Reader;
  const auto& host = cluster.derived<ThisHost>();
  const auto if_here = [&host](Daemon daemon) {
    return host.runs(daemon) ? std::optional(daemon) : std::nullopt;
  };
  if (file.reader == Reader::slurmdbd) return if_here(Daemon::slurmdbd);
  if (file.reader == Reader::slurmd) return if_here(Daemon::slurmd);
  // Whether these are read depends on more than the host.
  const bool is_topology = is_topology_name(file.name);
  const TopologyFile* topology = cluster.loaded_topology_file();
  if (file.reader != Reader::slurmctld || file.section == Section::mpi ||
      (is_topology && (topology == nullptr || file_name(topology->format) != file.name))) {
    return std::nullopt;
  }
  if (file.section == Section::gres_file)
    return cluster.setting("GresTypes") != nullptr ? if_here(Daemon::slurmd) : std::nullopt;
  if (host.runs(Daemon::slurmctld)) return Daemon::slurmctld;
  return file.role == ConfigFile::Role::main || file.sent ? if_here(Daemon::slurmd) : std::nullopt;
}

bool check_needed_path(const Cluster& cluster, const NeededPath& needed, Report& report) {
  using enum PathFault::Kind;
  using Degree = PathKey::Harm::Degree;
  const auto& host = cluster.derived<ThisHost>();
  const Account user = needed.user.value_or(host.user_of(needed.daemon));
  const auto fault = fault_of_path(*host.view, needed.kind, user, needed.path);
  if (!fault) return true;
  Finding finding{
      .span = needed.span,
      .message = fmt::format("{}: {}", needed.label, fault->clause),
      .given_level = needed.harm.degree == Degree::minor ? Level::warning : Level::error,
      .effect = std::string(needed.harm.effect),
      .help = help_for_path(*fault, user)};
  // slurmdbd looks at its own paths before it becomes SlurmUser, and no daemon into a script.
  const bool shows_later =
      fault->kind == bad_script || fault->kind == no_interpreter ||
      (fault->kind == denied && needed.daemon == Daemon::slurmdbd &&
       (needed.kind == PathKey::Kind::work_directory || needed.kind == PathKey::Kind::program));
  if (fault->kind == hidden) {
    finding.given_level = Level::note;
    finding.effect.clear();
  } else if (fault->kind == exposed && !cluster.release.has(behaviour::key_modes_are_checked)) {
    finding.message = needed.label + ": every user can access this key";
    finding.given_level = Level::warning;
    finding.effect = "any user can pose as any other, and later releases will not start with it";
  } else if (needed.harm.degree == Degree::stops_daemon && shows_later) {
    finding.effect = fmt::format("{} fails when it first needs it", to_string(needed.daemon));
  } else if (needed.harm.degree == Degree::stops_daemon &&
             cluster.release.has(needed.harm.releases)) {
    finding = stopping(needed.daemon, std::move(finding));
  }
  report.add(std::move(finding));
  return false;
}

}  // namespace slurmtopo::lint
