#include <fmt/format.h>

#include <unordered_map>

#include "lint/engine/rule.hpp"
#include "lint/rules/config/shared/field_faults.hpp"
#include "model/cluster/settings.hpp"

namespace slurmtopo::lint::invalid_controller {
namespace {

void check_distinct(const std::vector<const Field*>& hosts, Report& report) {
  std::unordered_map<std::string_view, Span> seen;
  for (const Field* host : hosts) {
    const std::string_view name = host->value.substr(0, host->value.find('('));
    const auto [first, is_new] = seen.try_emplace(name, host->span);
    if (is_new) continue;
    report.add({.span = host->span,
                .message = fmt::format("controller {} is named twice", quote(name)),
                .related = {{first->second, "first named here"}},
                .help = "remove one, or name the backup controller"});
  }
}

void check_old_keys(const Cluster& cluster, const Field& machine, Report& report) {
  const Field* backup = cluster.setting("BackupController");
  if (backup != nullptr) check_distinct({&machine, backup}, report);
  if (machine.value.find(',') != std::string_view::npos &&
      cluster.setting("ControlAddr") == nullptr) {
    report.add({.span = machine.span,
                .message = "ControlMachine names several hosts, which needs ControlAddr",
                .help = "set ControlAddr, or write a SlurmctldHost line for each controller"});
  }
  if (const Field* address = cluster.setting("BackupAddr");
      address != nullptr && backup == nullptr) {
    report.add({.span = address->name_span(),
                .message = "BackupAddr needs BackupController",
                .help = "set BackupController, or remove BackupAddr"});
  }
}

void check(const Cluster& cluster, Report& report) {
  std::vector<const Field*> hosts;
  for (const Record* record : cluster.derived<OtherRecords>().all) {
    if (record->is("SlurmctldHost")) hosts.push_back(&record->head());
  }
  check_distinct(hosts, report);
  const Field* machine = cluster.setting("ControlMachine");
  if (hosts.empty() && machine != nullptr && cluster.derived<FieldFaults>().knows_all_settings) {
    check_old_keys(cluster, *machine, report);
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "invalid-controller",
    .level = Level::fatal,
    .summary = "The controllers are named in a way that Slurm refuses.",
    .why =
        "Each controller takes one SlurmctldHost line, the primary first. With the old keys, "
        "several names in ControlMachine need ControlAddr, and BackupAddr needs BackupController.",
    .bad = {.slurm_conf = "SlurmctldHost=head\n"
                          "NodeName=n[01-04]\n"
                          "PartitionName=batch Nodes=ALL Default=YES\n"},
    .good = {.slurm_conf = "SlurmctldHost=backup\n"
                           "NodeName=n[01-04]\n"
                           "PartitionName=batch Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::invalid_controller
