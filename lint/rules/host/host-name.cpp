#include <fmt/format.h>

#include <algorithm>

#include "lint/engine/rule.hpp"
#include "lint/rules/host/shared/host_checks.hpp"
#include "lint/rules/host/shared/service.hpp"
#include "model/base/text.hpp"
#include "model/cluster/file_use.hpp"

namespace slurmtopo::lint::host_name {
namespace {

/// slurmctld/controller.c: _controller_index; slurmdbd/slurmdbd.c: main
bool is_taken(std::string_view name, std::string_view host) {
  return name == "localhost" || name == host || name == host.substr(0, host.find('.'));
}

bool is_enabled(const ThisHost& host, Daemon daemon) {
  return enabled_service(host, daemon).has_value();
}

void check_controller(const Cluster& cluster, const ThisHost& host, Report& report) {
  const auto names = controller_names(cluster);
  if (names.empty() ||
      std::ranges::any_of(names, [&](const Text& name) { return is_taken(name.value, host.name); }))
    return;
  const auto meant = std::ranges::find_if(
      names, [&](const Text& name) { return means_host(name.value, host.name); });
  const Text& name = meant != names.end() ? *meant : names.front();
  Finding finding{
      .span = name.span,
      .message = fmt::format("the controller is {}, but this host is {}", quote(name.value),
                             quote(host.name)),
      .help = "give the name as 'hostname -s' prints it, and any address in parentheses after it"};
  if (meant != names.end()) {
    report.add(stopping(Daemon::slurmctld, std::move(finding)));
  } else if (host.is_stand_in || (!host.node && is_enabled(host, Daemon::slurmctld))) {
    finding.given_level = is_enabled(host, Daemon::slurmctld) ? Level::warning : Level::note;
    finding.effect = "slurmctld will not start on this host";
    report.add(std::move(finding));
  }
}

void check_database(const Cluster& cluster, const ThisHost& host, Report& report) {
  const Values values = values_of(cluster, "slurmdbd.conf");
  const Value primary = values["DbdHost"];
  if (is_taken(primary.text, host.name) || is_taken(values["DbdBackupHost"].text, host.name))
    return;
  Finding finding =
      stopping(Daemon::slurmdbd, {.span = primary.span(),
                                  .message = fmt::format("DbdHost is {}, but this host is {}",
                                                         quote(primary.text), quote(host.name)),
                                  .help = "give the name as 'hostname -s' prints it"});
  if (host.is_stand_in && !means_host(primary.text, host.name)) {
    finding.given_level = Level::note;
  } else if (!host.runs(Daemon::slurmdbd)) {
    if (!is_enabled(host, Daemon::slurmdbd)) return;
    finding.given_level = Level::warning;
  }
  report.add(std::move(finding));
}

/// slurmd/slurmd/slurmd.c; common/read_config.c: slurm_conf_get_aliased_nodename
void check_node(const Cluster& cluster, const ThisHost& host, Report& report) {
  if ((host.node && !host.is_stand_in) || !cluster.slurm_conf || !cluster.knows_all_nodes ||
      cluster.has_dynamic_nodes())
    return;
  Finding finding{
      .span = {cluster.slurm_conf->file, 0, 0},
      .message = fmt::format("slurmd is enabled on this host, but {} is not a node in slurm.conf",
                             quote(host.name)),
      .given_level = Level::warning,
      .effect =
          "slurmd will not start on this host, unless -N or an alias of the host names a node",
      .help = "give NodeName or NodeHostname as 'hostname -s' prints it"};
  const std::string_view own = std::string_view(host.name).substr(0, host.name.find('.'));
  for (const NodeId node : cluster.all_nodes()) {
    const Entry& entry = cluster.line_of(node).entry;
    if (!equal_ignoring_case(cluster.names[node], own) || entry.find("NodeHostname") != nullptr)
      continue;
    finding.span = entry.record->head().span;
    finding.message = fmt::format("the node is {}, but this host is {}", quote(cluster.names[node]),
                                  quote(host.name));
    report.add(std::move(finding));
    return;
  }
  if (is_enabled(host, Daemon::slurmd)) report.add(std::move(finding));
}

void check(const Cluster& cluster, Report& report) {
  const auto& host = cluster.derived<ThisHost>();
  if (host.view == nullptr) return;
  check_controller(cluster, host, report);
  check_database(cluster, host, report);
  check_node(cluster, host, report);
}

}  // namespace

extern constinit const Rule rule{
    .id = "host-name",
    .level = Level::fatal,
    .summary = "The config refers to this host, but not by the name that its daemon looks for.",
    .why =
        "slurmctld and slurmdbd compare the name with what hostname prints, with and without its "
        "domain. They resolve nothing, and case matters. slurmd also tries the host's aliases, "
        "which lint does not look up.",
    .varies_by_run = true,
    .bad = {.slurm_conf = "NodeName=n[01-04] CPUs=4 RealMemory=8000\n"
                          "PartitionName=batch Nodes=ALL Default=YES DefMemPerCPU=1000\n",
            .other_name = "slurmdbd.conf",
            .other = "DbdHost=head.example.org\n"
                     "StorageType=accounting_storage/mysql\n",
            .host = "-rw------- root slurmdbd.conf\n"},
    .good = {.other = "DbdHost=head\n"
                      "StorageType=accounting_storage/mysql\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::host_name
