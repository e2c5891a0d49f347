#include "tests/lint/rules/sound_cluster.hpp"

namespace slurmtopo::testing::sound_cluster {
namespace {

TEST_CASE("gaps in accounting and priorities are reported") {
  const std::string enforced = database + "AccountingStorageEnforce=safe\n";
  const Strings gap{"accounting-gap warning"};
  const Strings priority{"ignored-priority warning"};
  expect({
      {enforced + usual + " QOS=short AllowAccounts=a"},
      {database, {"accounting-gap note"}, "limits in the database are not enforced"},
      {database + usual + " QOS=short", gap, "QOS are not enforced"},
      {database + "AccountingStorageEnforce=associations,qos", gap, "does not include 'limits'"},
      {usual + " AllowAccounts=a", gap, "every account"},
      {usual + " AllowAccounts=ALL"},
      {enforced + two_gpus + task_cgroup, gap, "gres/gpu", confined + "ConstrainDevices=yes"},
      {enforced + two_gpus + task_cgroup + "AccountingStorageTRES=gres/gpu",
       {},
       "",
       confined + "ConstrainDevices=yes"},
      {"AccountingStorageHost=db", gap, "accounting is off"},
      {"AccountingStorageHost=localhost\nJobAcctGatherFrequency=30"},
      {"PriorityType=priority/"
       "basic\nPriorityWeightAge=1\nPriorityWeightQOS=1\nPriorityWeightJobSize=1",
       priority, "PriorityWeightAge (and 2 more settings) has no effect"},
      {"PriorityType=priority/basic\nPriorityWeightAge=0"},
      {"PriorityWeightFairshare=1000", priority, "slurmdbd"},
      {enforced + "PriorityWeightFairshare=1000"},
      {usual + " PriorityJobFactor=5", priority, "PriorityWeightPartition"},
      {usual + " PriorityJobFactor=5\nPriorityWeightPartition=100"},
      {"PriorityWeightAge=1000", priority, "slurmdbd"},
      {"PriorityWeightJobSize=1", {"ignored-priority note"}, "too small"},
      {"PriorityFlags=SMALL_RELATIVE_TO_TIME", priority, "PriorityWeightJobSize"},
      {enforced + "PriorityWeightFairshare=1000\nFairShareDampeningFactor=5",
       {"ignored-priority note"},
       "Fair Tree"},
      {enforced + "JobAcctGatherFrequency=task=0", {"accounting-gap note"}, "peak"},
      {database + "AccountingStorageEnforce=safe,nojobs", {"accounting-gap note"}, "no jobs"},
      {enforced + "GresTypes=nic\nAccountingStorageTRES=gres/nics", gap, "did you mean 'nic'"},
      {enforced + "GresTypes=nic\nAccountingStorageTRES=gres/nic:fast"},
      {"PriorityFavorSmall=YES", priority, "PriorityWeightJobSize"},
      {"PriorityType=priority/multifactor", priority, "no weight"},
  });
}

TEST_CASE("weights and accounting that count nothing are reported") {
  const std::string enforced = database + "AccountingStorageEnforce=limits\n";
  const std::string aged = enforced + "PriorityWeightAge=1000\n";
  const std::string typed =
      enforced + "SelectType=select/cons_tres\nDefMemPerCPU=1000\nGresTypes=gpu\n" +
      "NodeName=n1 CPUs=8 RealMemory=16000 Gres=gpu:a100:2\nAccountingStorageTRES=gres/gpu,";
  expect({
      {aged + "PriorityWeightQOS=1", {"ignored-priority note"}, "at most 1"},
      {aged + "PriorityWeightQOS=10"},
      {aged + "PriorityMaxAge=0", {"ignored-priority warning"}, "PriorityMaxAge=0"},
      {enforced + "JobAcctGatherFrequency=energy=30", {"accounting-gap warning"}, "task=30"},
      {enforced + "JobAcctGatherFrequency=energy=30,task=30"},
      {enforced + "JobAcctGatherFrequency=30,energy=30"},
  });
  const auto gaps = [](const std::string& name, const std::string& lines) {
    const std::string conf = fmt::format("ClusterName={}\nSlurmctldHost=head\n{}\n", name, lines);
    return levels_of(of_rule(findings_in({{"slurm.conf", conf}}), "accounting-gap"));
  };
  CHECK(gaps(std::string(41, 'c'), enforced) == Strings{"accounting-gap warning"});
  CHECK(gaps(std::string(40, 'c'), enforced).empty());
  CHECK(gaps("c", typed + "gres/gpu:a10") == Strings{"accounting-gap note"});
  CHECK(gaps("c", typed + "gres/gpu:A100").empty());
}

TEST_CASE("slurmdbd.conf must repeat what slurm.conf hides, and slurm.conf its backup") {
  const auto mismatches = [](const std::string& own, const std::string& dbd) {
    const FileTexts files{
        {"slurm.conf", "ClusterName=c\nSlurmctldHost=head\n" + database + own},
        {"slurmdbd.conf", "DbdHost=head\nStorageType=accounting_storage/mysql\n" + dbd}};
    return levels_of(of_rule(findings_in(files), "accounting-mismatch"));
  };
  CHECK(mismatches("PrivateData=jobs\n", "") == Strings{"accounting-mismatch warning"});
  CHECK(mismatches("PrivateData=jobs\n", "PrivateData=usage,jobs\n").empty());
  CHECK(mismatches("PrivateData=nodes\n", "").empty());
  CHECK(mismatches("", "DbdBackupHost=spare\n") == Strings{"accounting-mismatch note"});
  CHECK(mismatches("AccountingStorageBackupHost=spare\n", "DbdBackupHost=spare\n").empty());
}

}  // namespace
}  // namespace slurmtopo::testing::sound_cluster
