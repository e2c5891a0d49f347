#include <fmt/format.h>

#include <set>

#include "lint/engine/rule.hpp"
#include "lint/rules/host/shared/host_checks.hpp"
#include "lint/rules/host/shared/service.hpp"
#include "model/base/text.hpp"
#include "model/cluster/file_use.hpp"

namespace slurmtopo::lint::host_user {
namespace {

/// common/read_config.c: _validate_and_set_defaults; slurmdbd/read_config.c: read_slurmdbd_conf
void check_user(const ThisHost& host, const Field* field, std::string_view name, Daemon reader,
                Report& report) {
  if (field == nullptr || host.view->find_user(std::string(name))) return;
  report.add(stopping(reader, {.span = field->span,
                               .message = fmt::format("{} {} does not exist on this host",
                                                      printable(field->name), quote(name)),
                               .help = "create the user, with the same id on every host"}));
}

/// common/daemonize.c: become_slurm_user. From 23.11, Slurm's own units have User=slurm.
void check_service(const Cluster& cluster, const ThisHost& host, Daemon daemon, Report& report) {
  const ConfFile* conf =
      cluster.conf_named(daemon == Daemon::slurmdbd ? "slurmdbd.conf" : "slurm.conf");
  const auto service = enabled_service(host, daemon);
  if (conf == nullptr || !conf->is_complete || !service || service->user.id == 0) return;
  const Field* field = host.user_field(daemon);
  const auto user = host.view->find_user(field != nullptr ? std::string(field->value) : "root");
  if (!user || user->id == service->user.id) return;
  const std::string_view key = daemon == Daemon::slurmd ? "SlurmdUser" : "SlurmUser";
  report.add(
      {.span = field != nullptr ? field->span : Span{conf->file, 0, 0},
       .message = fmt::format("{} is {}, but {}.service runs as {}", key, quote(user->name),
                              to_string(daemon), quote(service->user.name)),
       .given_level = Level::error,
       .effect = fmt::format("systemd cannot start {} on this host", to_string(daemon)),
       .help = fmt::format("name the same user in both, or remove User with 'systemctl edit {}'",
                           to_string(daemon))});
}

/// slurmctld/groups.c: get_group_members
void check_groups(const Cluster& cluster, const ThisHost& host, Report& report) {
  // Each lookup starts a process, and may ask a directory server.
  constexpr std::size_t most_groups = 100;
  std::set<std::string_view> seen;
  for (const Partition& partition : cluster.partitions) {
    const Field* groups = partition.entry.find("AllowGroups");
    if (groups == nullptr || equal_ignoring_case(groups->value, "ALL")) continue;
    for (const std::string_view name : split(groups->value)) {
      if (!seen.insert(name).second) continue;
      if (seen.size() > most_groups) {
        report.add({.span = groups->span_of(name),
                    .message = fmt::format("only the first {} groups were looked up", most_groups),
                    .given_level = Level::note,
                    .help = "check the others with 'getent group'"});
        return;
      }
      if (host.view->has_group(std::string(name))) continue;
      report.add({.span = groups->span_of(name),
                  .message = fmt::format("group {} does not exist on this host", quote(name)),
                  .given_level = Level::warning,
                  .effect = "this name gives nobody access to the partition",
                  .help = "correct the name, or make the group known to the controller's host"});
    }
  }
}

void check(const Cluster& cluster, Report& report) {
  const auto& host = cluster.derived<ThisHost>();
  const auto check_field = [&](const Field* field, Daemon reader) {
    if (field != nullptr) check_user(host, field, field->value, reader, report);
  };
  for (const Daemon daemon : host.daemons) check_service(cluster, host, daemon, report);
  if (host.runs(Daemon::slurmdbd)) check_field(host.user_field(Daemon::slurmdbd), Daemon::slurmdbd);
  if (!host.runs(Daemon::slurmctld) && !host.runs(Daemon::slurmd)) return;
  // Whatever reads slurm.conf looks up both users.
  const Daemon reader = host.daemons.front();
  check_field(host.user_field(Daemon::slurmctld), reader);
  check_field(host.user_field(Daemon::slurmd), reader);
  if (conf_in_use(cluster, "helpers.conf") != nullptr) {
    // node_features_helpers.c: _make_uid_array
    const Field* users = values_of(cluster, "helpers.conf").find("AllowUserBoot");
    for (const std::string_view name : split(users != nullptr ? users->value : ""))
      check_user(host, users, name, reader, report);
  }
  if (host.runs(Daemon::slurmctld)) check_groups(cluster, host, report);
}

}  // namespace

extern constinit const Rule rule{
    .id = "host-user",
    .level = Level::fatal,
    .summary =
        "A user or group in the config does not exist on this host, or differs from the user of "
        "the systemd service.",
    .why =
        "Every daemon and command looks up SlurmUser and SlurmdUser as it reads slurm.conf. The "
        "controller looks up the groups of AllowGroups. A daemon whose systemd service has a User "
        "cannot switch to another user.",
    .varies_by_run = true,
    .bad = {.slurm_conf = "SlurmUser=slurmadm\n"
                          "StateSaveLocation=/var/spool/slurmctld\n"
                          "NodeName=n[01-04] CPUs=4 RealMemory=8000\n"
                          "PartitionName=batch Nodes=ALL Default=YES DefMemPerCPU=1000\n",
            .host = "drwxr-xr-x slurm /var/spool/slurmctld\n"},
    .good = {.slurm_conf = "SlurmUser=slurm\n"
                           "StateSaveLocation=/var/spool/slurmctld\n"
                           "NodeName=n[01-04] CPUs=4 RealMemory=8000\n"
                           "PartitionName=batch Nodes=ALL Default=YES DefMemPerCPU=1000\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::host_user
