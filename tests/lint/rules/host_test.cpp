#include "lint/engine/rule.hpp"
#include "parsers/host/this_host.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/linting.hpp"
#include "tests/support/listed_host.hpp"

namespace slurmtopo::testing {
namespace {
namespace host_test {

const std::string base =
    "ClusterName=c\nSlurmctldHost=head\nNodeName=n[1-4] CPUs=4 RealMemory=8000\n"
    "PartitionName=p Nodes=ALL Default=YES DefMemPerCPU=1000\n";
const std::string dbd = "DbdHost=head\nStorageType=accounting_storage/mysql\n";
const std::string as_slurm = "SlurmUser=slurm\nStateSaveLocation=/s\n";
const std::string state = "drwx------ slurm /s\n";

std::string enabled(const std::string& daemon) {
  return "drwxr-xr-x root /run/systemd/system\n"
         "-rw-r--r-- root /etc/systemd/system/multi-user.target.wants/" +
         daemon + ".service\n";
}

struct Case {
  std::string settings;
  std::string listing;
  /// The one finding of the host's rules, if any.
  std::string expected;
  FileTexts files;
  std::string version = "26.05";
};

void check_on(const std::string& host, const std::vector<Case>& cases) {
  for (Case each : cases) {
    CAPTURE(each.settings, each.listing);
    each.files["slurm.conf"] = base + each.settings;
    auto found = findings_in(each.files, each.version, {.host = listed_host(each.listing, host)});
    std::erase_if(found, [](const Found& one) { return !one.rule->id.starts_with("host-"); });
    CHECK(levels_of(found) == (each.expected.empty() ? Strings{} : Strings{each.expected}));
  }
}

TEST_CASE("the controller's paths are checked with the rights of SlurmUser") {
  const std::string prolog = as_slurm + "PrologSlurmctld=/p/x\n";
  const std::string jwt = as_slurm + "AuthAltTypes=auth/jwt\n";
  const std::string named_key = jwt + "AuthAltParameters=jwt_key=/etc/slurm/jwt.key\n";
  check_on(
      "head",
      {{as_slurm, state},
       {as_slurm, "", "host-path fatal"},
       {as_slurm, "drwxrwx--- root:staff /s\n"},
       {as_slurm, "drwxrwx--- root:alice /s\n", "host-path fatal"},
       {"SlurmUser=slurm\n", "", "host-path fatal"},
       {"StateSaveLocation=/var/spool/a/b\n", "", "host-path fatal"},
       {"SlurmctldLogFile=/var/log/slurm/x\n", "", "host-path warning"},
       {prolog, state + "-rwxr-xr-x root /p/x #!/bin/sh\\n\n-rwxr-xr-x root /bin/sh\n"},
       {prolog, state + "-rwxr-xr-x root /p/x #!/bin/sh\\n\n", "host-path error"},
       {prolog, state + "-rwxr--r-- root /p/x\n", "host-path fatal"},
       {prolog, state + "drwx------ root /p\n-rwxr-xr-x root /p/x\n", "host-path fatal"},
       {prolog, state + "?rwxr-xr-x root /p/x\n", "host-path note"},
       {"Prolog=/absent\n", ""},
       {named_key, state + "-rw------- slurm jwt.key\n"},
       {named_key, state, "host-path fatal"},
       {named_key, state + "-rw-r--r-- slurm jwt.key\n", "host-path fatal"},
       {named_key, state + "-rw-r--r-- slurm jwt.key\n", "host-path warning", {}, "23.02"},
       {jwt, state, "host-key fatal"},
       {"", "-rw-r--r-- munge /etc/munge/munge.key\n", "host-key error"},
       {"", "drwx------ root /etc/munge\n", "host-key error"},
       {"", "-rw------- munge /etc/munge/munge.key\n"},
       {"", "-rw------- root /etc/munge/munge.key\n", "host-key error"},
       {as_slurm, "drwxrwxrwx root /s\n", "host-state warning"},
       {"SlurmUser=nosuch\n", "", "host-user fatal"},
       {"PartitionName=q Nodes=n1 AllowGroups=staff,nosuch\n", "", "host-user warning"},
       {"", "-rw-r--r-- root /var/spool/clustername c|123\n"},
       {as_slurm, state + "-rw------- root /s/job_state\n", "host-state error"},
       {as_slurm, state + "-rw------- root slurm.conf\n", "host-permissions fatal"},
       {"", "-rw------- root slurm.conf\n", "host-permissions warning"},
       {"", "-rw-rw-rw- root slurm.conf\n", "host-permissions warning"},
       {"SchedulerType=sched/builtin\n", "drwxr-xr-x root /usr/lib/slurm\n", "host-plugin fatal"},
       {"SchedulerType=sched/builtin\n", "-rw-r--r-- root /usr/lib/slurm/sched_builtin.so\n"}});
}

TEST_CASE("a node is checked for its own lines only") {
  const std::string tmpfs = "JobContainerType=job_container/tmpfs\nPrologFlags=Contain\n";
  const FileTexts scratch{
      {"job_container.conf", "BasePath=/a/%n\nNodeName=n1 BasePath=/b InitScript=/absent\n"}};
  const std::string v2 = "-r--r--r-- root /sys/fs/cgroup/cgroup.controllers\n";
  const std::string gres = "GresTypes=nic\n";
  check_on(
      "n2.example.org",
      {{"StateSaveLocation=/a/b/c\nPrologSlurmctld=/absent\n", ""},
       {"SlurmdSpoolDir=/a/%n/d\n", "drwxr-xr-x root /a/n2\n"},
       {"SlurmdSpoolDir=/a/%n/d\n", "drwxr-xr-x root /a/n1\n", "host-path error"},
       {"SlurmdSpoolDir=/a/d/\n", "drwx------ slurm /a\n", "host-path error"},
       {"SlurmdSpoolDir=/a/d/\n", "drwx------ root /a/d\n"},
       {"Prolog=/p/*\n", "-rw-r--r-- root /p/a\n", "host-path error"},
       {"TaskProlog=/p\n", "-rwx------ root /p\n", "host-path error"},
       {"HealthCheckProgram=nhc\n", "", "host-path error"},
       {tmpfs, "drwxr-xr-x root /a/n2\n", "", scratch},
       {tmpfs, "drwxr-xr-x root /b\n", "host-path error", scratch},
       {"", "", "host-plugin error", {{"plugstack.conf", "required /absent.so\n"}}},
       {"",
        "-rw-r--r-- root /a.conf text\n",
        "host-plugin error",
        {{"plugstack.conf", "required /a.conf\n"}}},
       {"", "", "host-plugin warning", {{"plugstack.conf", "optional /absent.so\n"}}},
       {"", v2, "host-plugin error", {{"cgroup.conf", "CgroupPlugin=cgroup/v1\n"}}},
       {"", v2 + enabled("slurmd"), "", {{"cgroup.conf", "CgroupPlugin=cgroup/v2\n"}}},
       {"", v2, "host-plugin error"},
       {"", v2, "", {{"cgroup.conf", "IgnoreSystemd=yes\n"}}},
       {gres, "", "", {{"gres.conf", "NodeName=n1 Name=nic File=/dev/a\n"}}},
       {gres, "", "host-hardware error", {{"gres.conf", "NodeName=n2 Name=nic File=/dev/a\n"}}},
       {"", "-r--r--r-- root /proc/meminfo MemTotal: 8192000 kB\n"},
       {"", "-r--r--r-- root /proc/meminfo MemTotal: 8191000 kB\n", "host-hardware error"},
       {"", "-r--r--r-- root /sys/devices/system/cpu/present 0-1,4-5\n"},
       {"", "-r--r--r-- root /sys/devices/system/cpu/present 0-2\n", "host-hardware error"},
       {"Include /srv/x.conf\n", "", "host-include error"}});
}

TEST_CASE("a cloud node may have a tenth less memory than its line says") {
  const std::string cloud = "NodeName=c1 CPUs=4 RealMemory=8000 State=CLOUD\n";
  check_on("c1", {{cloud, "-r--r--r-- root /proc/meminfo MemTotal: 7372800 kB\n"},
                  {cloud, "-r--r--r-- root /proc/meminfo MemTotal: 7372000 kB\n",
                   "host-hardware error"}});
}

TEST_CASE("a suppression that only the host needs is not unused in a checkout") {
  const auto unused_in = [](const std::string& rule) {
    const std::string conf = base + "Epilog=/x # slurmtopo: ignore " + rule + " mounted later\n";
    return of_rule(findings_in({{"slurm.conf", conf}}), "unused-suppression").size();
  };
  CHECK(unused_in("host-path") == 0);
  CHECK(unused_in("node-hardware") == 0);
  CHECK(unused_in("bad-path") == 1);
}

TEST_CASE("slurmdbd.conf must be private, as its release sees it") {
  const FileTexts files{{"slurmdbd.conf", dbd + "SlurmUser=slurm\n"}};
  const std::string refused = "host-permissions error";
  check_on("head", {{"", "-rw------- slurm slurmdbd.conf\n", "", files, "22.05"},
                    {"", "-rw-r--r-- slurm slurmdbd.conf\n", refused, files},
                    {"", "-rw-r----- root:slurm slurmdbd.conf\n", "", files},
                    {"", "-rw-r----- slurm slurmdbd.conf\n", refused, files, "25.05"},
                    {"", "-rw------- root slurmdbd.conf\n", refused, files, "25.05"},
                    {"", "-rw------- alice slurmdbd.conf\n", refused, files}});
  check_on("n1", {{"", "-rw-r--r-- root slurmdbd.conf\n", "", files}});
}

TEST_CASE("the config says which daemons a host runs") {
  const auto daemons = [](const std::string& host, const std::string& more,
                          bool is_asked_for = false) {
    const auto cluster =
        cluster_of({{"slurm.conf", base + more}, {"slurmdbd.conf", replaced(dbd, "head", "db")}},
                   "26.05", {.host = listed_host("", host, is_asked_for)});
    return cluster->derived<ThisHost>().daemons;
  };
  using enum Daemon;
  CHECK(daemons("head", "") == std::vector{slurmctld});
  CHECK(daemons("db.example.org", "") == std::vector{slurmdbd});
  CHECK(daemons("h2", "NodeName=m[1-2] NodeHostname=h[1-2]\n") == std::vector{slurmd});
  CHECK(daemons("n1", "SlurmctldHost=n1(10.0.0.1)\n") == std::vector{slurmctld, slurmd});
  CHECK(daemons("laptop", "").empty());
  CHECK(daemons("laptop", "", true) == std::vector{slurmctld, slurmd, slurmdbd});
  CHECK(daemons("head", "", true) == std::vector{slurmctld});
  check_on("HEAD", {{"", "", "host-name fatal"}});
  check_on("laptop", {{"SlurmUser=nosuch\n", ""},
                      {"", enabled("slurmctld"), "host-name warning"},
                      {"", enabled("slurmd"), "host-name warning"},
                      {"MaxNodeCount=9\nSelectType=select/cons_tres\n", enabled("slurmd")},
                      {"NodeName=Laptop\n", "", "host-name warning"},
                      {"NodeName=Laptop NodeHostname=other\n", ""}});
}

TEST_CASE("a daemon that systemd starts as a user stays that user") {
  const std::string unit =
      "-rw-r--r-- root /usr/lib/systemd/system/slurmctld.service [Service]\\nUser=slurm\\n\n";
  const std::string service = enabled("slurmctld") + unit;
  const std::string reset =
      "-rw-r--r-- root /etc/systemd/system/slurmctld.service.d/a.conf User=\n";
  const std::string logs = as_slurm + "SlurmctldLogFile=/var/log/x\n";
  check_on("head", {{"", unit},
                    {"", service, "host-user error"},
                    {"", service + reset},
                    {as_slurm, state + service},
                    {logs, state + service, "host-path warning"},
                    {logs, state + service + reset},
                    {logs, state + service + "-rw------- slurm /var/log/x\n"}});
}

}  // namespace host_test
}  // namespace
}  // namespace slurmtopo::testing
