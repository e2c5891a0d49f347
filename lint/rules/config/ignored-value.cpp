#include <fmt/format.h>

#include "lint/engine/folded_findings.hpp"
#include "lint/engine/rule.hpp"
#include "lint/rules/config/shared/value_faults.hpp"
#include "model/base/number.hpp"

namespace slurmtopo::lint::ignored_value {
namespace {

void add_ignored(FoldedFindings& findings, const Field* loser, const Field* winner) {
  if (loser == nullptr || winner == nullptr) return;
  findings.add(
      {.span = loser->name_span(),
       .message = fmt::format("{} is ignored, because {} is set", loser->name, winner->name),
       .related = {{winner->name_span(), "this one counts"}},
       .help = "remove one of them"});
}

template <class Find>
void check_memory(FoldedFindings& findings, const Find& find) {
  add_ignored(findings, find(Key("DefMemPerCPU")), find(Key("DefMemPerNode")));
  add_ignored(findings, find(Key("MaxMemPerCPU")), find(Key("MaxMemPerNode")));
}

void check_partition(FoldedFindings& findings, const Entry& entry) {
  check_memory(findings, [&entry](Key key) { return entry.find(key); });
  const auto limiting = [&entry](Key key) {
    return equal_ignoring_case(entry.value(key), "ALL") ? nullptr : entry.find(key);
  };
  add_ignored(findings, entry.find("DenyAccounts"), limiting("AllowAccounts"));
  add_ignored(findings, entry.find("DenyQos"), limiting("AllowQos"));
  const auto usual = parse_slurm_time(entry.value("DefaultTime"));
  const auto longest = parse_slurm_time(entry.value("MaxTime"));
  if (usual && longest && *usual > *longest) {
    findings.add({.span = entry.find("DefaultTime")->span,
                  .message = "DefaultTime is above MaxTime",
                  .related = {{entry.find("MaxTime")->span, "the limit"}},
                  .effect = "jobs get MaxTime by default",
                  .help = "lower DefaultTime, or raise MaxTime"});
  }
}

void check_default_partition(const Cluster& cluster, FoldedFindings& findings) {
  const Partition* earlier = nullptr;
  for (const Partition& partition : cluster.partitions) {
    if (parse_slurm_boolean(partition.entry.value("Default")) != true) continue;
    if (earlier != nullptr && earlier->name.value != partition.name.value) {
      findings.add({.span = earlier->entry.find("Default")->span,
                    .message = "more than one partition is the default",
                    .effect = "the last of them is the default",
                    .help = "keep Default=YES on one partition"});
    }
    earlier = &partition;
  }
}

void check(const Cluster& cluster, Report& report) {
  FoldedFindings findings;
  find_senseless_values(cluster, OnBadValue::goes_on, findings);
  check_memory(findings, [&cluster](Key key) { return cluster.setting(key); });
  for (const Key old : {Key("ControlMachine"), Key("BackupController")}) {
    add_ignored(findings, cluster.setting(old), cluster.setting("SlurmctldHost"));
  }
  for (const Partition& partition : cluster.partitions) check_partition(findings, partition.entry);
  check_default_partition(cluster, findings);
  findings.move_to(report);
}

}  // namespace

extern constinit const Rule rule{
    .id = "ignored-value",
    .level = Level::warning,
    .summary = "Slurm logs a value and goes on without it.",
    .why =
        "Some values are out of range, or lose against another key. The controller starts, and "
        "only its log says that it uses something else.",
    .bad = {.slurm_conf = "DefMemPerCPU=2000\n"
                          "DefMemPerNode=8000\n"
                          "NodeName=n[01-04] RealMemory=64000\n"
                          "PartitionName=batch Nodes=ALL Default=YES\n"},
    .good = {.slurm_conf = "DefMemPerCPU=2000\n"
                           "NodeName=n[01-04] RealMemory=64000\n"
                           "PartitionName=batch Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::ignored_value
