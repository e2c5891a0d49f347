#include <fmt/format.h>

#include <set>

#include "lint/engine/rule.hpp"
#include "lint/rules/files/shared/sound_conf.hpp"
#include "lint/rules/host/shared/host_checks.hpp"
#include "lint/rules/host/shared/service.hpp"
#include "model/base/number.hpp"
#include "model/base/text.hpp"
#include "model/cluster/file_use.hpp"
#include "model/cluster/named_paths.hpp"
#include "parsers/conf/named_files.hpp"
#include "parsers/plugins/node_settings.hpp"

namespace slurmtopo::lint::host_path {
namespace {

namespace fs = std::filesystem;
using Kind = PathKey::Kind;
using User = PathKey::User;

/// The lines of the plugins' files that count on this node.
std::set<Span> values_for_this_node(const Cluster& cluster, const ThisHost& host) {
  std::set<Span> spans;
  for (const std::string_view name : {"helpers.conf", "job_container.conf", "namespace.yaml"}) {
    const ConfFile* conf = conf_in_use(cluster, name);
    if (conf == nullptr || !host.node) continue;
    const NodeSettings settings(cluster, *conf, name);
    const auto* group = settings.group_of(cluster.names[*host.node]);
    for (const auto* part :
         {&settings.common(), group != nullptr ? &group->own : &settings.common()}) {
      for (const auto& [key, unused] : *part) {
        const auto [line, field] = settings.find(group, key);
        const Field* helper = line->find("Helper");
        spans.insert((helper != nullptr ? helper : field)->span);
      }
    }
  }
  return spans;
}

/// Nothing if no daemon or user of this host opens it.
std::optional<Daemon> opener_of(const NamedPath& named, const ThisHost& host) {
  const PathKey& key = *named.key;
  if (key.user == User::slurmdbd)
    return host.runs(Daemon::slurmdbd) ? std::optional(Daemon::slurmdbd) : std::nullopt;
  if (key.is_on_controller() && host.runs(Daemon::slurmctld)) return Daemon::slurmctld;
  if (key.is_on_nodes() && host.runs(Daemon::slurmd)) return Daemon::slurmd;
  return std::nullopt;
}

void check_named(const Cluster& cluster, const NamedPath& named, Daemon daemon, Report& report) {
  const auto& host = cluster.derived<ThisHost>();
  const PathKey& key = *named.key;
  const std::string name = key.parameter.empty()
                               ? std::string(key.name)
                               : std::string(key.parameter.substr(0, key.parameter.size() - 1));
  NeededPath needed{
      fmt::format("{} {}", name, quote(named.path)), named.span, {}, key.kind, daemon, key.harm};
  if (key.user == User::job || key.user == User::commands) needed.user = any_user();
  // Only a daemon that starts as root opens its log before it becomes SlurmUser.
  if (const auto service =
          key.name.ends_with("LogFile") ? enabled_service(host, daemon) : std::nullopt) {
    needed.kind = Kind::late_output_file;
    needed.user = service->user;
  }
  if (!named.name && !named.path.starts_with('/')) {
    // The others start at the daemon's working directory, and file-value speaks of slurmdbd's.
    if (key.is_run() && key.user != User::commands && key.user != User::slurmdbd) {
      report.add({.span = named.span,
                  .message = needed.label + ": it is not an absolute path",
                  .given_level = Level::error,
                  .effect = "Slurm cannot run it",
                  .help = "start it with '/'"});
    }
    return;
  }
  const fs::path path =
      host.locate(daemon == Daemon::slurmd ? host.for_this_node(named.path) : named.path);
  for (const fs::path& match :
       key.kind == Kind::programs ? expand_pattern(*host.view, ".", path) : std::vector{path}) {
    NeededPath one = needed;
    one.path = match;
    if (match != path) one.label += fmt::format(", for {}", quote(match.filename().native()));
    check_needed_path(cluster, one, report);
  }
}

/// The paths that Slurm needs where the config names none.
void check_defaults(const Cluster& cluster, const ThisHost& host, Report& report) {
  if (!cluster.slurm_conf || !cluster.slurm_conf->is_complete) return;
  const Values values(cluster);
  for (const auto& [key, daemon] : {std::pair(Key("StateSaveLocation"), Daemon::slurmctld),
                                    std::pair(Key("SlurmdSpoolDir"), Daemon::slurmd)}) {
    const Value value = values[key];
    if (value.is_set() || !host.runs(daemon)) continue;
    check_needed_path(cluster,
                      {fmt::format("the default {}, {}", value.spec->name, quote(value.text)),
                       {cluster.slurm_conf->file, 0, 0},
                       value.text,
                       Kind::state_directory,
                       daemon},
                      report);
  }
}

/// slurmd opens its spool directory to all, and each job runs its script from there as its user.
void check_way_to_spool(const Cluster& cluster, const ThisHost& host, Report& report) {
  const Value spool = Values(cluster)["SlurmdSpoolDir"];
  if (!host.node || !spool.is_set() || !spool.text.starts_with('/')) return;
  const fs::path above = (fs::path(host.for_this_node(spool.text)) / "..").lexically_normal();
  const auto fault = fault_of_path(*host.view, Kind::directory, any_user(),
                                   above.has_filename() ? above : above.parent_path());
  if (!fault || fault->kind != PathFault::Kind::denied || host.user_of(Daemon::slurmd).id != 0)
    return;
  report.add({.span = spool.span(),
              .message = "the directory above SlurmdSpoolDir: " + fault->clause,
              .given_level = Level::error,
              .effect = "their batch jobs fail on this node, with 'Permission denied'",
              .help = "run 'chmod o+x' on it"});
}

/// slurmctld/controller.c: main
void check_mail(const Cluster& cluster, const ThisHost& host, Report& report) {
  if (!host.runs(Daemon::slurmctld) || host.is_stand_in || !cluster.slurm_conf->is_complete ||
      cluster.setting("MailProg") != nullptr || host.view->status("/bin/mail") ||
      host.view->status("/usr/bin/mail"))
    return;
  report.add({.span = {cluster.slurm_conf->file, 0, 0},
              .message = "the default MailProg, /bin/mail, does not exist",
              .given_level = Level::note,
              .effect = "slurmctld logs 'Configured MailProg is invalid', and sends no mail",
              .help = "install a mail program, or set MailProg=/bin/true"});
}

/// namespace/tmpfs/namespace_tmpfs.c: namespace_p_restore
void check_base_path(const Cluster& cluster, const ThisHost& host, std::string_view name,
                     Report& report) {
  const ConfFile* conf = sound_conf(cluster, name);
  if (conf == nullptr || !host.node) return;
  const NodeSettings settings(cluster, *conf, name);
  const auto* group = settings.group_of(cluster.names[*host.node]);
  const Field* base = settings.find(group, "BasePath").field;
  const Field* is_made = settings.find(group, "AutoBasePath").field;
  if (base == nullptr || !base->value.starts_with('/') ||
      (is_made != nullptr && parse_slurm_boolean(is_made->value) == true))
    return;
  check_needed_path(cluster,
                    {fmt::format("{} {}", printable(base->name), quote(base->value)),
                     base->span,
                     host.for_this_node(base->value),
                     Kind::work_directory,
                     Daemon::slurmd,
                     {.effect = "jobs fail to start on this node"}},
                    report);
}

void check(const Cluster& cluster, Report& report) {
  const auto& host = cluster.derived<ThisHost>();
  if (host.daemons.empty()) return;
  const std::set<Span> for_this_node = values_for_this_node(cluster, host);
  for (const NamedPath& named : named_paths(cluster)) {
    const PathKey& key = *named.key;
    const bool is_by_node =
        key.section == Section::helpers_line || key.section == Section::container_line;
    // Other rules see to the files that a plugin needs.
    if (!key.file_name.empty() || (is_by_node && !for_this_node.contains(named.span))) continue;
    if (const auto daemon = opener_of(named, host)) check_named(cluster, named, *daemon, report);
  }
  check_defaults(cluster, host, report);
  check_way_to_spool(cluster, host, report);
  check_mail(cluster, host, report);
  for (const std::string_view name : {"job_container.conf", "namespace.yaml"})
    check_base_path(cluster, host, name, report);
}

}  // namespace

extern constinit const Rule rule{
    .id = "host-path",
    .level = Level::fatal,
    .summary = "A program, key or directory that the config names cannot be used on this host.",
    .why =
        "lint checks each path with the permissions of the user who opens it, and runs nothing. A "
        "daemon creates its state or spool directory, but not the parent directories. slurmctld "
        "does that as SlurmUser.",
    .varies_by_run = true,
    .bad = {.slurm_conf = "SlurmUser=slurm\n"
                          "StateSaveLocation=/var/spool/slurmctld\n"
                          "NodeName=n[01-04] CPUs=4 RealMemory=8000\n"
                          "PartitionName=batch Nodes=ALL Default=YES DefMemPerCPU=1000\n",
            .host = "drwxr-xr-x root /var/spool/slurmctld\n"},
    .good = {.host = "drwxr-xr-x slurm /var/spool/slurmctld\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::host_path
