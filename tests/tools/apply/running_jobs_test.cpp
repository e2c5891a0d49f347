#include "tests/support/catch.hpp"
#include "tests/support/fake_site.hpp"

namespace slurmtopo::testing {
namespace {

/// With n01 on a line of its own, which `node` ends.
ConfigFiles config_with_n01(const std::string& node, const std::string& more = "") {
  return replaced(rack_config(10, more), "slurm.conf", "NodeName=n[01-40]",
                  "NodeName=n01 " + node + "\nNodeName=n[02-40]");
}

int apply_under_job(FakeSite& site, const ConfigFiles& staged, const std::string& node = "n01") {
  site.slurmctld.live.jobs = {{.id = "7", .state = "RUNNING", .partitions = "p", .nodes = node}};
  site.settings.is_dry_run = true;
  return site.apply_directory(staged);
}

}  // namespace

TEST_CASE("a node's key that is not known to be harmless changes only while the node is idle") {
  const std::string key = GENERATE("CoresPerSocket=2", "RealMemory=500", "NodeAddr=10.0.0.1",
                                   "TmpDisk=5", "State=DOWN");
  FakeSite site(config_with_n01("Weight=1"));
  CAPTURE(key);
  CHECK(apply_under_job(site, config_with_n01(key)) == 1);
  CHECK_THAT(site.said, ContainsSubstring("running job 7: on n01"));
  CHECK(apply_under_job(site, config_with_n01(key), "n02") == 0);
}

TEST_CASE("what only steers later jobs changes under a running one") {
  FakeSite site(config_with_n01("Weight=1"));
  CHECK(apply_under_job(site, config_with_n01("Weight=5 Features=new State=DRAIN",
                                              "KillWait=9\nSlurmdTimeout=600\nOverTimeLimit=0\n"
                                              "SlurmctldParameters=rl_enable\n")) == 0);
}

TEST_CASE("a global change that may reach a running job is refused") {
  const auto [lines, evidence] = GENERATE(table<std::string, std::string>(
      {{"DownNodes=n01 Reason=x\n", "set the node down"},
       {"SlurmdTimeout=5\n", "SlurmdTimeout"},
       {"SlurmctldParameters=cloud_reg_addrs\n", "SlurmctldParameters would change"},
       {"PreemptType=preempt/partition_prio\nPreemptMode=CANCEL\n"
        "PartitionName=hi Nodes=n01 PriorityTier=9\n",
        "PreemptMode=CANCEL"}}));
  FakeSite site;
  CHECK(apply_under_job(site, rack_config(10, lines)) == 1);
  CHECK_THAT(site.said, ContainsSubstring(evidence) && ContainsSubstring("--allow jobs"));
}

TEST_CASE("a reservation keeps its nodes and its licenses") {
  FakeSite site(rack_config(10, "Licenses=lic:4\n"));
  site.settings.is_dry_run = true;
  site.slurmctld.live.licenses = {{.name = "lic", .total = 4}};
  site.slurmctld.live.reservations = {{.name = "r", .nodes = "n40", .licenses = {{"lic", "", 3}}}};
  CHECK(site.apply_directory(rack_config(9, "Licenses=lic:4\n")) == 1);
  CHECK_THAT(site.said, ContainsSubstring("reservation 'r': n40 would be removed"));
  CHECK(site.apply_directory(rack_config(10, "Licenses=lic:2\n")) == 1);
  CHECK(site.apply_directory(rack_config(10, "Licenses=lic:3\n")) == 0);
}

TEST_CASE("a running job keeps its license, at any count") {
  FakeSite site(rack_config(10, "Licenses=lic:4\n"));
  site.settings.is_dry_run = true;
  site.slurmctld.live.licenses = {{.name = "lic", .total = 4, .used = 3}};
  site.slurmctld.live.jobs = {
      {.id = "7", .state = "RUNNING", .partitions = "p", .nodes = "n01", .licenses = "lic:3"}};
  CHECK(site.apply_directory(rack_config(10, "Licenses=lic:1\n")) == 0);
  CHECK(site.apply_directory(rack_config(10, "Licenses=other\n")) == 1);
  CHECK_THAT(site.said, ContainsSubstring("running job 7: it would lose its license 'lic'"));
}

TEST_CASE("a node with a job may lose threads, but gain none that it may not have") {
  const auto with_threads = [](int threads) {
    return config_with_n01("CoresPerSocket=4 ThreadsPerCore=" + std::to_string(threads));
  };
  FakeSite site(with_threads(2));
  CHECK(apply_under_job(site, with_threads(1)) == 0);
  CHECK(apply_under_job(site, with_threads(4)) == 1);
  CHECK_THAT(site.said, ContainsSubstring("Slurm drains a node"));
  CHECK(apply_under_job(site, config_with_n01("CoresPerSocket=2 ThreadsPerCore=2")) == 1);
}

TEST_CASE("without a rehearsal, a partition's new QOS must be in the database") {
  const std::string database = "AccountingStorageType=accounting_storage/slurmdbd\n";
  FakeSite site(rack_config(10, database));
  site.settings.is_dry_run = true;
  site.settings.rehearses = false;
  CHECK(site.apply_directory(rack_config(10, database + "PartitionName=q Nodes=ALL\n")) == 0);
  CHECK(site.apply_directory(rack_config(10, database + "PartitionName=q Nodes=ALL QOS=x\n")) == 1);
  CHECK_THAT(site.said, ContainsSubstring("'x' in partition 'q'"));
}

TEST_CASE("a waiting job keeps its nodes where scontrol no longer shows that it asked for them") {
  const auto with_cores = [](int racks) {
    return replaced(rack_config(racks), "slurm.conf", "]\nPartitionName",
                    "] CPUs=4\nPartitionName");
  };
  FakeSite site(with_cores(10));
  site.slurmctld.live.jobs = {{.id = "7",
                               .state = "PENDING",
                               .partitions = "p",
                               .min_nodes = 40,
                               .options = {"--ntasks=40"}}};
  CHECK(site.apply_directory(with_cores(9)) == 1);
  CHECK_THAT(site.said, ContainsSubstring("pending job 7"));
}

TEST_CASE("a SPANK plugin that slurmd would require must be there") {
  FakeSite site;
  site.settings.is_dry_run = true;
  site.slurmctld.node("n01").has_registered = true;
  site.slurmctld.node("n01").host = "head";
  ConfigFiles staged = rack_config();
  staged["plugstack.conf"] = "optional /opt/a.so\nrequired /opt/b.so verbose\n";
  CHECK(site.apply_directory(staged) == 1);
  CHECK_THAT(site.said, ContainsSubstring("/opt/b.so") && ContainsSubstring("--allow new-errors"));
  site.disk.put("/opt/b.so", "");
  CHECK(site.apply_directory(staged) == 0);
}

TEST_CASE("one idle rack may be retired from any cluster, unless the site has set a limit") {
  FakeSite site(rack_config(3));
  site.settings.is_dry_run = true;
  CHECK(site.apply_directory(rack_config(2)) == 0);
  CHECK(site.apply_directory(rack_config(1)) == 1);
  site.settings.policy.spares_one_rack = false;
  CHECK(site.apply_directory(rack_config(2)) == 1);
}

TEST_CASE("a dry run with no controller reports what needs a restart") {
  FakeSite site;
  site.slurmctld.health = FakeSlurmctld::Health::down;
  site.settings.is_dry_run = true;
  CHECK(site.apply_directory(rack_config(10, "SlurmdPort=7000\n")) == 1);
  CHECK_THAT(site.said,
             ContainsSubstring("Needs a restart") && ContainsSubstring("SlurmdPort would change"));
}

}  // namespace slurmtopo::testing
