#include "tests/lint/rules/sound_cluster.hpp"

namespace slurmtopo::testing::sound_cluster {
namespace {

TEST_CASE("preemption that cannot happen is reported") {
  const Strings warning{"no-preemption warning"};
  const std::string high = "\nPartitionName=high Nodes=ALL PriorityTier=2";
  expect({
      {by_tier + usual + high},
      {by_tier + usual + "\nPartitionName=high Nodes=ALL Priority=2"},
      {by_tier + usual + "\nPartitionName=high Nodes=ALL", warning, "no job can be preempted"},
      {by_tier + usual + " PreemptMode=OFF" + high + " PreemptMode=REQUEUE", warning, "no job"},
      {by_tier + "PartitionName=p Nodes=n[1-2] Default=YES\nPartitionName=high Nodes=n[3-4] "
                 "PriorityTier=2",
       warning, "no job"},
      {usual + " PreemptMode=REQUEUE" + high, warning, "without a PreemptType"},
      {usual + " PreemptMode=OFF"},
      {by_tier + usual + " PreemptMode=SUSPEND" + high, warning, "lacks GANG"},
      {"PreemptType=preempt/qos\nPreemptMode=CANCEL", warning, "slurmdbd"},
      {by_tier + "PreemptExemptTime=60\n" + usual + " MaxTime=60" + high, warning, "jobs end"},
      {by_tier + "PreemptExemptTime=59\n" + usual + " MaxTime=60" + high},
      {"PreemptType=preempt/partition_prio\nPreemptMode=SUSPEND,GANG\n" + usual + high,
       {"no-preemption note"},
       "its memory"},
      {"PreemptMode=GANG", warning, "OverSubscribe=FORCE"},
      {"PreemptMode=GANG\n" + usual + " OverSubscribe=FORCE:2"},
      {usual + " GraceTime=60", {"no-preemption note"}, "GraceTime"},
  });
}

TEST_CASE("what is only half set up is reported") {
  const Strings power{"power-saving warning"};
  const Strings idle{"idle-setting warning"};
  const std::string cloud = "NodeName=n1 CPUs=8 RealMemory=16000 State=CLOUD\n";
  const std::string recovery = "ResumeFailProgram=/bin/true\n";
  const std::string many_in_cloud =
      recovery +
      "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\n"
      "DefMemPerCPU=1000\nSuspendTime=600\n"
      "NodeName=n[1-99] NodeAddr=10.0.0.[1-99] CPUs=8 RealMemory=16000 State=CLOUD\n";
  expect({
      {programs + "SuspendTime=600\nResumeTimeout=600"},
      {programs + "ResumeTimeout=600\n" + usual + " SuspendTime=600"},
      {programs + "SuspendTime=600", power, "only 60 seconds"},
      {programs, power, "a finite SuspendTime"},
      {programs + "SuspendTime=INFINITE", {"power-saving note"}},
      {programs + cloud + "SuspendTime=-1", power, "never started"},
      {programs + cloud + recovery + "SuspendTime=600"},
      {"SuspendTime=600", power, "SuspendProgram and ResumeProgram"},
      {cloud, power, "never started"},
      {"HealthCheckProgram=/bin/true", idle, "HealthCheckInterval"},
      {"HealthCheckProgram=/bin/true\nHealthCheckNodeState=START_ONLY", {}, "", "", "25.11"},
      {"HealthCheckInterval=60", idle, "HealthCheckProgram"},
      {"SchedulerType=sched/builtin\nSchedulerParameters=bf_continue,bf_window=9",
       {"unknown-parameter warning"},
       "sched/backfill"},
      {programs + many_in_cloud, power, "TreeWidth=65533", "", "23.02"},
      {programs + many_in_cloud + "TreeWidth=99", {}, "", "", "23.02"},
      {programs + many_in_cloud + "SlurmctldParameters=cloud_dns", {}, "", "", "23.02"},
      {programs + many_in_cloud},
      {"AuthType=auth/slurm", {"idle-setting note"}, "cred/slurm"},
      {"PartitionName=DEFAULT ExclusiveUser=YES\n" + usual, idle, "DEFAULT line"},
      {usual + "\nPartitionName=default Nodes=ALL", idle, "no partition follows"},
      {"NodeName=n1 CPUs=8 RealMemory=16000\nNodeName=DEFAULT Weight=2", idle, "no node follows"},
      {usual + " OverSubscribe=YES", {"idle-setting note"}, "--oversubscribe"},
      {"SelectTypeParameters=CR_CPU_Memory\nDefMemPerCPU=100\nNodeName=n1 CPUs=8 ThreadsPerCore=2 "
       "RealMemory=2000",
       {"idle-setting note"},
       "whole cores"},
      {"X11Parameters=home_xauthority", idle, "PrologFlags=X11"},
      {usual + " MaxTime=1-0"},
      {usual + " MaxTime=2-0", {"backfill-window note"}, "bf_window=2880"},
      {usual + " MaxTime=7-0", {"backfill-window warning"}, "bf_window=10080"},
      {usual + " MaxTime=7-0\nSchedulerParameters=bf_window=10080"},
      {usual + " MaxTime=1-0\nSchedulerParameters=bf_window=60", {"backfill-window warning"}},
  });
}

TEST_CASE("an option that needs a second one is reported") {
  const Strings warning{"idle-setting warning"};
  const std::string rapl = "AcctGatherEnergyType=acct_gather_energy/rapl\n";
  expect({
      {"SchedulerParameters=reduce_completing_frag", warning, "CompleteWait"},
      {"SchedulerParameters=reduce_completing_frag\nCompleteWait=32"},
      {"SlurmctldParameters=rl_bucket_size=50", warning, "rl_enable"},
      {"SlurmctldParameters=rl_bucket_size=50,rl_enable"},
      {"SlurmctldParameters=allow_user_triggers\nSlurmUser=slurm\nStateSaveLocation=/state",
       warning, "SlurmUser is root"},
      {"SlurmctldParameters=allow_user_triggers"},
      {"ScronParameters=explicit_scancel", warning, "enable"},
      {"ScronParameters=enable,explicit_scancel"},
      {"TaskPluginParam=Cores", warning, "task/affinity"},
      {"TaskPluginParam=Verbose"},
      {rapl, {"idle-setting note"}, "AcctGatherNodeFreq"},
      {rapl + "AcctGatherNodeFreq=30"},
      {"PreemptParameters=youngest_first", {"no-preemption note"}, "PreemptType"},
      {"SlurmctldParameters=idle_on_node_suspend", {"power-saving note"}, "power saving"},
      {"PriorityFlags=MAX_TRES", {"ignored-priority note"}, "TRESBillingWeights"},
      {"PriorityFlags=MAX_TRES\n" + usual + " TRESBillingWeights=CPU=1"},
  });
}

TEST_CASE("cloud nodes need a way back into service, and their new addresses") {
  const Strings note{"power-saving note"};
  const std::string cloud =
      programs + "SuspendTime=600\nNodeName=n[1-2] CPUs=8 RealMemory=16000 State=CLOUD\n";
  const std::string recovers = cloud +
                               "SelectType=select/cons_tres\nDefMemPerCPU=1000\n"
                               "SelectTypeParameters=CR_Core_Memory\n"
                               "SlurmctldParameters=idle_on_node_suspend";
  expect({
      {cloud, note, "back in service"},
      {cloud + "ResumeFailProgram=/bin/true"},
      {recovers},
      {recovers, note, "first address", "", "22.05"},
      {recovers + ",cloud_reg_addrs", {}, "", "", "22.05"},
  });
}

TEST_CASE("GPUs that only AutoDetect knows of are reported") {
  const FileTexts files{
      {"slurm.conf",
       "ClusterName=c\nSlurmctldHost=head\nGresTypes=gpu\nNodeName=n1\n" + usual + "\n"},
      {"gres.conf", "AutoDetect=nvml\n"}};
  CHECK(levels_of(findings_in(files)) == Strings{"idle-setting warning"});
}

}  // namespace
}  // namespace slurmtopo::testing::sound_cluster
