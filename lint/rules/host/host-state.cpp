#include <fmt/format.h>

#include "lint/engine/rule.hpp"
#include "lint/rules/host/shared/host_checks.hpp"
#include "model/base/text.hpp"
#include "model/cluster/values.hpp"

namespace slurmtopo::lint::host_state {
namespace {

void check(const Cluster& cluster, Report& report) {
  const auto& host = cluster.derived<ThisHost>();
  if (!host.runs(Daemon::slurmctld)) return;
  const Values values(cluster);
  const Value location = values["StateSaveLocation"];
  const Value name = values["ClusterName"];
  if (!name.is_set() || !location.text.starts_with('/') ||
      (!location.is_set() && !cluster.slurm_conf->is_complete))
    return;
  const std::filesystem::path directory = host.locate(location.text);
  // slurmctld/read_config.c: _stat_slurm_dirs. Another rule speaks of /tmp and its like.
  if (const auto status = host.view->status(directory);
      status && (status->st_mode & (S_IWOTH | S_ISVTX)) == S_IWOTH) {
    report.add({.span = location.is_set() ? location.span() : name.span(),
                .message = "StateSaveLocation is world-writable",
                .given_level = Level::warning,
                .effect = "any user can replace saved jobs, and slurmctld logs a security error",
                .help = "give it to SlurmUser, and run 'chmod o-w' on it"});
  }
  const Account user = host.user_of(Daemon::slurmctld);
  for (const char* file :
       {"job_state", "node_state", "resv_state", "assoc_mgr_state", "clustername"}) {
    const auto status = host.view->status(directory / file);
    if (!status || !user.is_denied(*status, S_IROTH)) continue;
    report.add(
        {.span = location.is_set() ? location.span() : name.span(),
         .message = fmt::format("{} may not read the saved {}", printable(user.name), file),
         .given_level = Level::error,
         .effect = "slurmctld loses what it has saved, or will not start",
         .help = fmt::format("run 'chown -R {}' on StateSaveLocation", printable(user.name))});
    return;
  }
  // slurmctld/controller.c: _verify_clustername
  const FileContent saved = host.view->read(directory / "clustername");
  const std::string old = saved.bytes.substr(0, saved.bytes.find('|'));
  if (saved.status != FileContent::Status::read || old == to_lower(name.text)) return;
  report.add(stopping(
      Daemon::slurmctld,
      {.span = name.span(),
       .message = fmt::format("StateSaveLocation holds the state of cluster {}", quote(old)),
       .help = fmt::format(
           "keep that ClusterName, or use another directory; to rename the cluster, remove {}",
           quote((directory / "clustername").native()))}));
}

}  // namespace

extern constinit const Rule rule{
    .id = "host-state",
    .level = Level::fatal,
    .summary =
        "The saved state on this host belongs to another cluster or another user, or is "
        "world-writable.",
    .why =
        "The controller stores its ClusterName in StateSaveLocation, and will not start under a "
        "different name. If it once ran as root, a later SlurmUser cannot read the files that it "
        "wrote.",
    .varies_by_run = true,
    .bad = {.slurm_conf = "StateSaveLocation=/var/spool/slurmctld\n"
                          "NodeName=n[01-04] CPUs=4 RealMemory=8000\n"
                          "PartitionName=batch Nodes=ALL Default=YES DefMemPerCPU=1000\n",
            .host = "-rw-r--r-- root /var/spool/slurmctld/clustername linux\n"},
    .good = {.host = "-rw-r--r-- root /var/spool/slurmctld/clustername example\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::host_state
