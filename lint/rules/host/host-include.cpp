#include <fmt/format.h>

#include "lint/engine/rule.hpp"
#include "lint/rules/host/shared/host_checks.hpp"
#include "model/base/text.hpp"
#include "model/cluster/file_use.hpp"
#include "model/cluster/named_paths.hpp"

namespace slurmtopo::lint::host_include {
namespace {

/// common/parse_config.c: s_p_parse_file
void check_includes(const Cluster& cluster, const ConfFile& conf, Daemon daemon, Report& report) {
  const auto& host = cluster.derived<ThisHost>();
  for (const auto& [path, file] : conf.includes) {
    // The reader finds a path below /etc/slurm in the directory that it reads, and Slurm does not.
    const std::filesystem::path opened = host.locate(path.value);
    if (!path.value.starts_with('/') ||
        (file == no_file && name_in_config(cluster.installed_at, opened)) || opened.is_relative() ||
        host.view->read(opened).status != FileContent::Status::missing) {
      continue;
    }
    const std::string name = opened.filename();
    const bool is_beside = host.view->status(host.locate(name)).has_value();
    report.add(stopping(
        daemon,
        {.span = path.span,
         .message = fmt::format("{} does not exist on this host", quote(path.value)),
         .help = is_beside
                     ? fmt::format("there is a {} beside slurm.conf: include it by its name alone",
                                   quote(name))
                     : "create the file, or remove the Include"}));
  }
}

void check(const Cluster& cluster, Report& report) {
  const auto& host = cluster.derived<ThisHost>();
  if (host.daemons.empty()) return;
  for (const ConfigFile& file : config_files) {
    const ConfFile* conf = file.section ? conf_in_use(cluster, file.name) : nullptr;
    const auto daemon = conf != nullptr ? reader_here(cluster, file) : std::nullopt;
    if (daemon) check_includes(cluster, *conf, *daemon, report);
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "host-include",
    .level = Level::fatal,
    .summary = "An Include names an absolute path that does not exist on this host.",
    .why = "In a checkout, lint cannot tell whether such a file will be there. On the host it can.",
    .varies_by_run = true,
    .bad = {.slurm_conf = "Include /shared/conf/nodes.conf\n",
            .other_name = "nodes.conf",
            .other = "NodeName=n[01-04] CPUs=4 RealMemory=8000\n"
                     "PartitionName=batch Nodes=ALL Default=YES DefMemPerCPU=1000\n",
            .host = "-rw-r--r-- root nodes.conf\n"},
    .good = {.slurm_conf = "Include nodes.conf\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::host_include
