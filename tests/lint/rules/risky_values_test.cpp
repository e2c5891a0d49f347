#include <algorithm>

#include "lint/engine/engine.hpp"
#include "tests/lint/rules/sound_cluster.hpp"

namespace slurmtopo::testing::sound_cluster {
namespace {

TEST_CASE("values in the wrong unit are reported") {
  const Strings warning{"wrong-unit warning"};
  expect({
      {usual + " MaxTime=24:00", warning, "24:00:00"},
      {usual + " DefaultTime=2:00", {"wrong-unit note"}},
      {usual + " MaxTime=1:30", {"wrong-unit note"}, "1:30:00 for hours, or 00:01:30 for"},
      {usual + " MaxTime=48", {"wrong-unit note"}, "not hours"},
      {usual + " MaxTime=30:00 DefaultTime=00:24:00"},
      {usual + " MaxTime=120"},
      {"DefMemPerCPU=2", warning, "2048"},
      {task_cgroup, warning, "percentage", confined + "AllowedRAMSpace=1.1"},
      {task_cgroup, {}, "", confined + "AllowedRAMSpace=110\nMaxRAMPercent=98"},
      {"NodeName=n1 CPUs=8 RealMemory=16000 MemSpecLimit=4", warning, "gigabytes"},
      {"SlurmdTimeout=5", {"wrong-unit note"}, "seconds"},
      {"SelectTypeParameters=CR_Core\nNodeName=n1 CPUs=32 RealMemory=256", warning, "gigabytes"},
      {"NodeName=n1 CPUs=8 RealMemory=16000000", warning, "kilobytes"},
      {"NodeName=n1 CPUs=448 RealMemory=24000000"},
      {"PriorityDecayHalfLife=14", warning, "14-0"},
      {usual + " TRESBillingWeights=CPU=1,Mem=0.25", warning, "Mem=0.25G"},
      {usual + " TRESBillingWeights=CPU=1,Mem=0.25G"},
  });
}

TEST_CASE("settings that are seldom wanted are notes") {
  const Strings note{"risky-setting note"};
  expect({
      {"AuthType=auth/none", note, "any user"},
      {"DebugFlags=Gres,NO_CONF_HASH", note, "outdated"},
      {"SlurmctldDebug=debug3", note, "setdebug"},
      {"SlurmdDebug=9", note, "SlurmdDebug"},
      {"SlurmctldDebug=debug2\nSlurmdTimeout=300\nKillWait=30\nWaitTime=0\nMpiDefault=none"},
      {"SlurmdTimeout=0", note, "never set DOWN"},
      {"KillWait=0", note, "SIGKILL"},
      {"WaitTime=30", note, "first task"},
      {usual + " DefaultTime=0", note, "--time"},
      {"MpiDefault=pmix", note, "MEMLOCK"},
      {"MpiDefault=pmix\nPropagateResourceLimitsExcept=MEMLOCK"},
      {"NodeName=n1,login1 CPUs=8 RealMemory=16000", note, "login1"},
      {"NodeName=login1 CPUs=8 RealMemory=16000"},
  });
}

TEST_CASE("a value that sites have come to regret is a note") {
  const Strings note{"risky-setting note"};
  const std::string node = "NodeName=n1 CPUs=8 RealMemory=";
  expect({
      {"ProctrackType=proctrack/pgid", note, "process group"},
      {task_cgroup + "ProctrackType=proctrack/linuxproc", note, "parent", confined},
      {"ProctrackType=proctrack/linuxproc"},
      {"SlurmdTimeout=29", note, "3 times MessageTimeout"},
      {"SlurmdTimeout=30"},
      {"MessageTimeout=4", note, "Socket timed out"},
      {"CompleteWait=600", note, "KillWait"},
      {"SchedulerParameters=sched_interval=-1,bf_interval=-1", note, "stay pending"},
      {"SchedulerParameters=sched_interval=-1"},
      {"MaxArraySize=0", note, "job arrays"},
      {usual + " OverSubscribe=FORCE", note, "4 jobs"},
      {usual + " OverSubscribe=FORCE:2"},
      {task_cgroup, note, "below 100", confined + "AllowedRAMSpace=95"},
      {task_cgroup, {}, "", confined + "AllowedRAMSpace=100.5"},
      {"RebootProgram=/sbin/reboot", note, "reboot timed out"},
      {"RebootProgram=/sbin/reboot\nResumeTimeout=600"},
      {node + "65536", note, "exactly 64 GB"},
      {node + "196608", note, "exactly 192 GB"},
      {node + "63488"},
      {node + "65536\nSlurmdParameters=config_overrides"},
  });
}

TEST_CASE("Slurm's defaults are questioned only on request") {
  const lint::Rule* rule = lint::find_rule("surprising-default");
  const auto count = [rule](const std::string& lines, const std::string& cgroup_conf = confined) {
    const std::string head = "ClusterName=c\nSlurmctldHost=head\nNodeName=n1\n";
    const auto cluster =
        cluster_of({{"slurm.conf", head + lines + "\n"}, {"cgroup.conf", cgroup_conf}}, "25.05");
    lint::Options options;
    options.levels[rule] = lint::Level::note;
    return std::ranges::count(lint::run_rules(*cluster, options), rule, &lint::Finding::rule);
  };
  CHECK(count("") == 4);
  for (const char* line : {"ReturnToService=2", "EnforcePartLimits=NO", "UnkillableStepTimeout=60",
                           "MessageTimeout=30", "RebootProgram=/sbin/reboot"})
    CHECK(count(line) == 3);
  CHECK(count(usual) == 5);
  CHECK(count(usual + " DefaultTime=60") == 4);
  CHECK(count(task_cgroup) == 5);
  CHECK(count(task_cgroup, confined + "ConstrainSwapSpace=no\n") == 4);
}

}  // namespace
}  // namespace slurmtopo::testing::sound_cluster
