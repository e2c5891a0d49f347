#include <array>

#include "tools/apply/live_values.hpp"

namespace slurmtopo::apply {

// clang-format off
std::span<const KeyDefault> setting_defaults() {
  static constexpr auto defaults = std::to_array<KeyDefault>({
      {"AccountingStorageBackupHost", ""}, {"AccountingStorageExternalHost", ""},
      {"AccountingStorageType", ""}, {"AccountingStoreFlags", ""}, {"AcctGatherEnergyType", ""},
      {"AcctGatherProfileType", ""}, {"AuthAltParameters", ""}, {"AuthAltTypes", ""},
      {"AuthInfo", ""}, {"AuthType", "munge"}, {"BatchStartTimeout", "10"},
      {"BurstBufferType", ""}, {"CliFilterPlugins", ""}, {"CommunicationParameters", ""},
      {"CompleteWait", "0"}, {"DefCpuPerGPU", ""}, {"DefMemPerCPU", ""}, {"DefMemPerGPU", ""},
      {"DefMemPerNode", ""},
      {"DependencyParameters", ""}, {"DisableRootJobs", "no"}, {"EnforcePartLimits", "no"},
      {"Epilog", ""}, {"EpilogSlurmctld", ""}, {"GresTypes", ""}, {"HealthCheckInterval", "0"},
      {"HealthCheckProgram", ""}, {"InactiveLimit", "0"}, {"JobAcctGatherParams", ""},
      {"JobAcctGatherType", ""}, {"JobCompType", ""}, {"JobContainerType", ""},
      {"JobRequeue", "1"}, {"JobSubmitPlugins", ""}, {"KillOnBadExit", "0"}, {"KillWait", "30"},
      {"LaunchParameters", ""}, {"Licenses", ""}, {"MaxArraySize", "1001"},
      {"MaxJobCount", "10000"}, {"MaxMemPerCPU", ""}, {"MaxMemPerNode", ""},
      {"MaxStepCount", "40000"}, {"MaxTasksPerNode", "512"}, {"MessageTimeout", "10"},
      {"MinJobAge", "300"}, {"MpiDefault", ""}, {"MpiParams", ""}, {"NamespaceType", ""},
      {"NodeFeaturesPlugins", ""}, {"OverTimeLimit", "0"}, {"PreemptMode", "off"},
      {"PreemptType", ""}, {"PriorityFlags", ""}, {"PriorityWeightAge", "0"},
      {"PriorityWeightFairshare", "0"}, {"PriorityWeightJobSize", "0"},
      {"PriorityWeightPartition", "0"}, {"PriorityWeightQOS", "0"}, {"PriorityWeightTRES", ""},
      {"PrivateData", ""}, {"Prolog", ""}, {"PrologSlurmctld", ""}, {"RebootProgram", ""},
      {"ReconfigFlags", ""}, {"RequeueExit", ""}, {"RequeueExitHold", ""},
      {"ResumeFailProgram", ""}, {"ResumeProgram", ""}, {"ResumeTimeout", "60"},
      {"ReturnToService", "0"}, {"SchedulerParameters", ""}, {"SchedulerType", "backfill"},
      {"SlurmUser", "root"}, {"SlurmctldParameters", ""}, {"SlurmctldPort", "6817"},
      {"SlurmctldTimeout", "120"}, {"SlurmdLogFile", ""}, {"SlurmdParameters", ""},
      {"SlurmdPort", "6818"}, {"SlurmdSpoolDir", "/var/spool/slurmd"}, {"SlurmdTimeout", "300"},
      {"SlurmdUser", "root"}, {"SrunEpilog", ""}, {"SrunProlog", ""},
      {"StateSaveLocation", "/var/spool"}, {"SuspendExcNodes", ""}, {"SuspendExcParts", ""},
      {"SuspendProgram", ""}, {"SuspendTimeout", "30"}, {"SwitchType", ""}, {"TaskEpilog", ""},
      {"TaskPlugin", ""}, {"TaskProlog", ""}, {"TmpFS", "/tmp"}, {"TopologyParam", ""},
      {"UnkillableStepProgram", ""}, {"WaitTime", "0"}});
  return defaults;
}

std::span<const KeyDefault> partition_defaults() {
  static constexpr auto defaults = std::to_array<KeyDefault>({
      {"AllocNodes", "ALL"}, {"AllowAccounts", "ALL"}, {"AllowGroups", "ALL"},
      {"AllowQos", "ALL"}, {"Alternate", ""}, {"Default", "NO"}, {"DefaultTime", "NONE"},
      {"DefCpuPerGPU", ""}, {"DefMemPerCPU", ""}, {"DefMemPerGPU", ""}, {"DefMemPerNode", ""},
      {"DenyAccounts", ""}, {"DenyQos", ""}, {"ExclusiveTopo", "NO"}, {"ExclusiveUser", "NO"},
      {"GraceTime", "0"}, {"Hidden", "NO"}, {"LLN", "NO"}, {"MaxCPUsPerNode", "UNLIMITED"},
      {"MaxCPUsPerSocket", "UNLIMITED"}, {"MaxMemPerCPU", ""}, {"MaxMemPerNode", ""},
      {"MaxNodes", "UNLIMITED"}, {"MaxTime", "UNLIMITED"}, {"MinNodes", "0"},
      {"OverSubscribe", "NO"}, {"OverTimeLimit", "NONE"}, {"PriorityJobFactor", "1"},
      {"PriorityTier", "1"}, {"QoS", ""}, {"ReqResv", "NO"}, {"RootOnly", "NO"}, {"State", "UP"},
      {"Topology", ""}, {"TRESBillingWeights", ""}});
  return defaults;
}
// clang-format on

}  // namespace slurmtopo::apply
