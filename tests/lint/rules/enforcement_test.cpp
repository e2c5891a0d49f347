#include "tests/lint/rules/sound_cluster.hpp"

namespace slurmtopo::testing::sound_cluster {
namespace {

TEST_CASE("limits that nothing enforces are reported") {
  const Strings warning{"unenforced-limit warning"};
  const Strings note{"unenforced-limit note"};
  expect({
      {task_cgroup, {}, "", confined},
      {"", warning, "without task/cgroup", confined},
      {"", {}, "", "ConstrainCores=no"},
      {task_cgroup, note, "without a cgroup.conf"},
      {task_cgroup, warning, "no Constrain key", "ConstrainCores=no"},
      {task_cgroup + "ProctrackType=proctrack/linuxproc",
       {"cgroups-disabled error"},
       "slurmd will not start",
       "CgroupPlugin=disabled"},
      {"TaskPlugin=task/affinity", note, "no task/cgroup"},
      {"VSizeFactor=2", warning, "percentage"},
      {two_gpus + task_cgroup + "VSizeFactor=110", warning, "GPU jobs",
       confined + "ConstrainDevices=yes"},
      {task_cgroup, note, "not enforced", "ConstrainCores=yes"},
      {task_cgroup, note, "their cores", "ConstrainRAMSpace=yes"},
      {task_cgroup, warning, "ConstrainSwapSpace", confined + "AllowedSwapSpace=0"},
      {task_cgroup + "SelectTypeParameters=CR_Core", warning, "no limit to enforce", confined},
      {"SelectTypeParameters=CR_Core\nDefMemPerCPU=1000", warning, "reserves no memory"},
      {"JobAcctGatherParams=OverMemoryKill", warning, "not sampled"},
      {database + "AccountingStorageEnforce=safe\nJobAcctGatherParams=OverMemoryKill"},
      {"OverTimeLimit=UNLIMITED", note, "time limits off"},
      {"OverTimeLimit=UNLIMITED\n" + usual + " OverTimeLimit=5"},
      {two_gpus + task_cgroup, note, "their GPUs", confined},
      {two_gpus + task_cgroup, {}, "", confined + "ConstrainDevices=yes"},
  });
}

TEST_CASE("shared nodes that nothing protects get a note") {
  const Strings note{"unenforced-limit note"};
  const std::string cores = "SelectTypeParameters=CR_Core\n";
  expect({
      {cores, note, "memory is not a consumable resource"},
      {cores + "NodeName=n1 CPUs=1 RealMemory=900"},
      {"ProctrackType=proctrack/cgroup", note, "no TaskPlugin"},
      {"ProctrackType=proctrack/cgroup\n" + task_cgroup, {}, "", confined},
      {task_cgroup, note, "ConstrainSwapSpace", confined + "MemorySwappiness=0"},
      {task_cgroup, {}, "", confined + "MemorySwappiness=0\nConstrainSwapSpace=yes"},
  });
}

}  // namespace
}  // namespace slurmtopo::testing::sound_cluster
