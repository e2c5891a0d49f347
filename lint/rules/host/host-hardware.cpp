#include <fmt/format.h>

#include "lint/engine/rule.hpp"
#include "lint/rules/host/shared/host_checks.hpp"
#include "lint/rules/nodes/shared/needed_memory.hpp"
#include "model/base/number.hpp"
#include "model/base/text.hpp"
#include "model/cluster/values.hpp"
#include "parsers/gres/gres_setups.hpp"
#include "parsers/hostlist/fold.hpp"

namespace slurmtopo::lint::host_hardware {
namespace {

/// interfaces/gres.c: _validate_file
void check_devices(const Cluster& cluster, const ThisHost& host, const GresSetup& setup,
                   Report& report) {
  for (const GresLine* line : setup.lines) {
    if (!line->is_sound() || line->files_field == nullptr) continue;
    std::vector<std::string_view> absent;
    for (const std::string& device : line->devices) {
      for (const std::string_view path : split(device)) {
        if (!host.view->status(path) &&
            host.view->read(path).status == FileContent::Status::missing)
          absent.push_back(path);
      }
    }
    if (absent.empty()) continue;
    report.add(stopping(
        Daemon::slurmd,
        {.span = line->files_field->span,
         .message = fmt::format("this host has no {}", fold_briefly(absent, cluster.release)),
         .help = "load the driver before slurmd starts, or limit the line to other nodes with "
                 "NodeName"}));
  }
}

/// slurmd/slurmd/get_mach_stat.c: get_memory
std::optional<std::uint64_t> megabytes_of(const ThisHost& host) {
  const std::string text = host.view->read("/proc/meminfo").bytes;
  const auto words = split(text, white_space);
  if (words.size() < 2 || words[0] != "MemTotal:") return std::nullopt;
  return parse_decimal(words[1]).value_or(0) / 1024;
}

/// From a list such as 0-15,32-47.
std::optional<std::uint64_t> cpus_of(const ThisHost& host) {
  const std::string text = host.view->read("/sys/devices/system/cpu/present").bytes;
  std::uint64_t count = 0;
  for (const std::string_view range : split(trim(text))) {
    const std::string_view last = range.substr(range.find('-') + 1);
    count += static_cast<std::uint64_t>(leading_integer(last) - leading_integer(range) + 1);
  }
  return count > 0 ? std::optional(count) : std::nullopt;
}

/// slurmctld/node_mgr.c: validate_node_specs
void check_size(const Cluster& cluster, const ThisHost& host, NodeId node, Report& report) {
  const Values settings(cluster);
  if (host.is_stand_in || settings["SlurmdParameters"].has("config_overrides")) return;
  const NodeKind& kind = cluster.kind_of(node);
  const Entry& entry = cluster.line_of(node).entry;
  const auto add = [&](const Field* field, std::string message) {
    report.add({.span = (field != nullptr ? field : &entry.record->head())->span,
                .message = std::move(message),
                .given_level = Level::error,
                .effect = "the node is drained as it registers",
                .help = "give it no more than 'slurmd -C' prints"});
  };
  if (const auto memory = megabytes_of(host);
      memory && static_cast<double>(*memory) < needed_memory(cluster, kind))
    add(entry.find("RealMemory"),
        fmt::format("RealMemory is {}, but this host has {} MB", kind.real_memory, *memory));
  if (const auto cpus = cpus_of(host); cpus && *cpus < kind.layout.cpus)
    add(entry.find("CPUs"), fmt::format("the node has {}, but this host has {}",
                                        counted(kind.layout.cpus, "CPU"), *cpus));
}

void check(const Cluster& cluster, Report& report) {
  const auto& host = cluster.derived<ThisHost>();
  if (!host.node) return;
  check_size(cluster, host, *host.node, report);
  for (const GresSetup& setup : cluster.derived<GresSetups>().all) {
    if (setup.nodes.contains(*host.node)) check_devices(cluster, host, setup, report);
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "host-hardware",
    .level = Level::error,
    .summary = "This node lacks a device file, memory or CPUs that the config gives it.",
    .why =
        "slurmd waits for each File of gres.conf, and then exits. A node that registers with less "
        "than its line says is drained.",
    .varies_by_run = true,
    .bad = {.slurm_conf = "GresTypes=nic\n"
                          "NodeName=head CPUs=4 RealMemory=8000 Gres=nic:1\n"
                          "PartitionName=batch Nodes=ALL Default=YES DefMemPerCPU=1000\n",
            .gres_conf = "Name=nic File=/dev/infiniband/uverbs1\n",
            .host = "crw-rw-rw- root /dev/infiniband/uverbs0\n"},
    .good = {.gres_conf = "Name=nic File=/dev/infiniband/uverbs0\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::host_hardware
