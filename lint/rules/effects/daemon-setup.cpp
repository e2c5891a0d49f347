#include <fmt/format.h>

#include <algorithm>

#include "lint/engine/rule.hpp"
#include "lint/rules/effects/shared/dependencies.hpp"
#include "model/base/number.hpp"
#include "model/base/text.hpp"
#include "model/cluster/parameters.hpp"
#include "model/cluster/settings.hpp"
#include "model/cluster/values.hpp"
#include "model/schema/key_table.hpp"
#include "parsers/host/this_host.hpp"

namespace slurmtopo::lint::daemon_setup {
namespace {

bool is_within_any(std::string_view path, std::initializer_list<std::string_view> directories) {
  return std::ranges::any_of(directories,
                             [path](std::string_view each) { return is_within(path, each); });
}

/// The same for every node, and where sites mount shared file systems.
bool looks_shared(std::string_view path) {
  return path.find('%') == std::string_view::npos &&
         is_within_any(path, {"/home", "/nfs", "/shared", "/gpfs", "/lustre"});
}

bool is_root(const Value& user) { return user.text == "root" || user.text == "0"; }

/// A simulator or a test, whose nodes all lie on the controller's host.
bool is_simulated(const Cluster& cluster) {
  return cluster.node_count() > 1 &&
         std::ranges::all_of(cluster.node_kinds, [&](const NodeKind& kind) {
           const std::string_view host = kind.entry.value("NodeHostname");
           return !host.empty() && (is_loopback_name(host) || is_controller(cluster, host));
         });
}

void check_spool_directory(const Cluster& cluster, Report& report) {
  const Value spool = Values(cluster)["SlurmdSpoolDir"];
  if (is_within(spool.text, "/tmp")) {
    report.add({.span = spool.span(),
                .message = "SlurmdSpoolDir is in /tmp",
                .given_level = Level::note,
                .effect = "whatever cleans /tmp removes the scripts and sockets of running jobs",
                .help = "move it to /var/spool/slurmd"});
  } else if (cluster.node_count() > 1 && looks_shared(spool.text)) {
    report.add({.span = spool.span(),
                .message = "SlurmdSpoolDir looks shared among the nodes",
                .given_level = Level::note,
                .effect = "if it is, the nodes overwrite each other's state",
                .help = "use a local directory, or put %n in the path"});
  }
}

void check_state_directory(const Cluster& cluster, Report& report) {
  const Value state = Values(cluster)["StateSaveLocation"];
  const Value user = Values(cluster)["SlurmUser"];
  // On the host, host-path sees the directory itself.
  if ((state.text == "/var/spool" || state.text == "/var/spool/") && !is_root(user) &&
      !cluster.derived<ThisHost>().runs(Daemon::slurmctld)) {
    report.add({.span = state.is_set() ? state.span() : user.span(),
                .message = fmt::format("StateSaveLocation is /var/spool{}, which belongs to root",
                                       state.is_set() ? "" : " by default"),
                .given_level = Level::warning,
                .effect = "slurmctld will not start unless SlurmUser may write there",
                .help = "set StateSaveLocation=/var/spool/slurmctld, and give that directory to "
                        "SlurmUser"});
  } else if (is_within_any(state.text, {"/tmp", "/run", "/var/run", "/dev/shm"})) {
    report.add({.span = state.span(),
                .message = "StateSaveLocation is in a directory that a reboot usually empties",
                .given_level = is_simulated(cluster) ? Level::note : Level::warning,
                .effect = "all running and waiting jobs are then lost",
                .help = "move it to persistent storage, such as /var/spool/slurmctld, while "
                        "slurmctld is stopped"});
  } else if (split(Values(cluster)["SlurmctldHost"].text, ";").size() > 1 &&
             is_within(state.text, "/var")) {
    report.add(
        {.span = state.is_set() ? state.span() : Span{.file = cluster.slurm_conf->file},
         .message = "there is a backup controller, and StateSaveLocation looks local",
         .given_level = Level::note,
         .effect =
             "unless both controllers see the same directory, the backup takes over with no jobs",
         .help = "keep it on a file system that they share"});
  }
}

void check_user(const Cluster& cluster, Report& report) {
  const Value user = Values(cluster)["SlurmdUser"];
  // With a cgroup plugin, logged-error has more to say.
  if (is_root(user) || Values(cluster)["ProctrackType"].has("proctrack/cgroup") ||
      Values(cluster)["TaskPlugin"].has("task/cgroup"))
    return;
  report.add({.span = user.span(),
              .message = "slurmd does not run as root",
              // A person's name is a cluster for that person.
              .given_level = user.text == "slurm" ? Level::warning : Level::note,
              .effect = "it cannot start the jobs of other users",
              .help = "remove SlurmdUser; SlurmUser is the key for slurmctld"});
}

bool runs_slurmd_on_controller(const Cluster& cluster) {
  const std::string hosts = Values(cluster)["SlurmctldHost"].text;
  return std::ranges::any_of(split(hosts, "; ,()"), [&](std::string_view host) {
    const auto node = cluster.find_node(host);
    return node && cluster.line_of(*node).entry.find("Port") == nullptr;
  });
}

void check_shared_host(const Cluster& cluster, Report& report) {
  const Values settings(cluster);
  const auto add = [&](Key of_slurmd, Key of_controller, std::string effect, Level level) {
    if (!runs_slurmd_on_controller(cluster)) return;
    report.add(
        {.span = settings[settings[of_slurmd].is_set() ? of_slurmd : of_controller].span(),
         .message = fmt::format("{} is the same as {}, and the controller is also a compute node",
                                name_of(of_slurmd), name_of(of_controller)),
         .given_level = level,
         .effect = std::move(effect),
         .help = "give each daemon its own"});
  };
  const std::string ports = settings["SlurmctldPort"].text;
  const std::int64_t port = leading_integer(settings["SlurmdPort"].text);
  if (leading_integer(ports) <= port && port <= leading_integer(ports.substr(ports.find('-') + 1)))
    add("SlurmdPort", "SlurmctldPort", "on that host, the daemon that starts second fails",
        Level::error);
  if (settings["SlurmdPidFile"].text == settings["SlurmctldPidFile"].text)
    add("SlurmdPidFile", "SlurmctldPidFile", "on that host, starting either daemon kills the other",
        Level::error);
  if (settings["SlurmdSpoolDir"].text == settings["StateSaveLocation"].text &&
      !is_root(settings["SlurmUser"]))
    add("SlurmdSpoolDir", "StateSaveLocation",
        "if slurmd creates the directory, it belongs to root and slurmctld will not start",
        Level::note);
}

void check_srun_ports(const Cluster& cluster, Report& report) {
  constexpr std::int64_t few = 20;
  const Value range = Values(cluster)["SrunPortRange"];
  const std::int64_t first = leading_integer(range.text);
  const std::int64_t last = leading_integer(range.text.substr(range.text.find('-') + 1));
  if (first <= 0 || last < first || last - first >= few) return;
  report.add({.span = range.span(),
              .message = fmt::format("SrunPortRange has only {}",
                                     counted(static_cast<std::uint64_t>(last - first + 1), "port")),
              .given_level = Level::warning,
              .effect = "each srun listens on several, so only a few can run on a host at a time",
              .help = "give it a thousand ports or more"});
}

void check_node_log(const Cluster& cluster, Report& report) {
  const Value log = Values(cluster)["SlurmdLogFile"];
  if (cluster.node_count() < 2 || !looks_shared(log.text)) return;
  report.add(
      {.span = log.span(),
       .message = "SlurmdLogFile looks shared among the nodes",
       .given_level = Level::note,
       .effect = "if it is, all nodes write to one file, and no line says which node wrote it",
       .help = "use a local file, or put %n in the path"});
}

/// slurmd/slurmd/slurmd.c: _read_config
void check_broadcast_address(const Cluster& cluster, Report& report) {
  if (!parameter_of(cluster, "CommunicationParameters", "NoInAddrAny")) return;
  for (const NodeKind& kind : cluster.node_kinds) {
    const Field* address = kind.entry.find("BcastAddr");
    if (address == nullptr) continue;
    report.add({.span = address->span,
                .message = "BcastAddr cannot be used with NoInAddrAny",
                .related = {{Values(cluster)["CommunicationParameters"].span(), "set here"}},
                .effect = "slurmd will not start on a node that has a BcastAddr",
                .help = "remove one of the two"});
    return;
  }
}

void check(const Cluster& cluster, Report& report) {
  if (!knows_settings(cluster)) return;
  check_srun_ports(cluster, report);
  check_state_directory(cluster, report);
  check_spool_directory(cluster, report);
  check_node_log(cluster, report);
  check_broadcast_address(cluster, report);
  check_user(cluster, report);
  check_shared_host(cluster, report);
}

}  // namespace

extern constinit const Rule rule{
    .id = "daemon-setup",
    .level = Level::error,
    .summary = "A daemon's port, files or user keep it from working properly.",
    .why =
        "If the controller is also a compute node, slurmctld and slurmd each need their own port "
        "and pid file, or one of them stops: that is an error. The other findings are warnings or "
        "notes: a StateSaveLocation that a reboot empties, that SlurmUser cannot write or that the "
        "backup controller cannot see; a shared or temporary spool directory; and a slurmd that "
        "does not run as root.",
    .bad = {.slurm_conf = "StateSaveLocation=/tmp\n"
                          "DefMemPerCPU=4000\n"
                          "NodeName=n[01-04] CPUs=16 RealMemory=64000\n"
                          "PartitionName=batch Nodes=ALL Default=YES\n"},
    .good = {.slurm_conf = "StateSaveLocation=/var/spool/slurmctld\n"
                           "DefMemPerCPU=4000\n"
                           "NodeName=n[01-04] CPUs=16 RealMemory=64000\n"
                           "PartitionName=batch Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::daemon_setup
