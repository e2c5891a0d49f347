#include <fmt/format.h>

#include <algorithm>

#include "model/releases/controller.hpp"
#include "tools/apply/guard.hpp"

namespace slurmtopo::apply {
namespace {

bool only_a_restart_takes(const LiveDifference& difference, const Release& release) {
  const Key key(difference.key);
  const bool is_setting = difference.subject == LiveDifference::Subject::setting;
  if (is_setting && (key == "ClusterName" || key == "AuthType" || key == "SlurmctldPort" ||
                     key == "SlurmdPort" || key == "SlurmUser" || key == "TLSType")) {
    return true;
  }
  const bool adds_or_removes_node =
      difference.subject == LiveDifference::Subject::node && difference.key.empty();
  const bool is_plugin = is_setting && (key == "SelectType" || key == "SchedulerType" ||
                                        key == "SwitchType" || key == "CredType");
  return (adds_or_removes_node || is_plugin) && !release.has(behaviour::reconfigure_starts_afresh);
}

std::vector<std::string_view> controller_hosts(const Cluster& cluster) {
  std::vector<std::string_view> hosts;
  if (!cluster.slurm_conf) return hosts;
  for (const Record& record : cluster.slurm_conf->records) {
    if (!record.is("SlurmctldHost") && !record.is("ControlMachine")) continue;
    const std::string_view value = record.head().value;
    hosts.push_back(value.substr(0, value.find_first_of("(,")));
  }
  return hosts;
}

/// A controller that no longer finds its host among these exits.
bool drops_primary_controller(const PlannedChange& change) {
  const std::string_view primary = primary_host(change.live->config);
  const auto hosts = controller_hosts(change.after);
  return !primary.empty() && hosts != controller_hosts(change.before) && !hosts.empty() &&
         hosts.front() != primary;
}

std::optional<Objection> check_needs_restart(const PlannedChange& change) {
  if (change.live == nullptr) return std::nullopt;
  const Release& release = change.after.release;
  std::vector<LiveDifference> untaken;
  std::ranges::copy_if(change.differences, std::back_inserter(untaken),
                       [&](const auto& each) { return only_a_restart_takes(each, release); });
  std::vector<std::string> details = describe(untaken, release);
  if (drops_primary_controller(change)) details.emplace_back("SlurmctldHost would change");
  const TopologyKind plugin = change.after.plugin_kind();
  const bool has_loaded = std::ranges::any_of(
      change.live->topologies, [](const LiveTopology& each) { return !each.units.empty(); });
  const bool changes_plugin =
      plugin != change.live->config.plugin || (plugin != TopologyKind::flat && !has_loaded);
  if (changes_plugin && !release.has(behaviour::reconfigure_starts_afresh)) {
    details.emplace_back("TopologyPlugin would change");
  }
  if (details.empty()) return std::nullopt;
  return Objection{
      .message = fmt::format("Slurm {} cannot take this by a reconfigure", release.name()),
      .details = std::move(details),
      .help = "write the files with --no-reconfigure, then restart slurmctld and every slurmd"};
}

}  // namespace

const Guard guards::needs_restart{.needs_reconfigure = true, .check = check_needs_restart};

}  // namespace slurmtopo::apply
