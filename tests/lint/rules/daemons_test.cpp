#include "tests/lint/rules/sound_cluster.hpp"

namespace slurmtopo::testing::sound_cluster {
namespace {

TEST_CASE("daemons that get in each other's way, or cannot be reached, are reported") {
  const auto at = [](std::string_view name, std::string_view address) {
    return fmt::format("NodeName={} CPUs=8 RealMemory=16000 NodeAddr={}\n", name, address);
  };
  const Strings address{"wrong-address warning"};
  expect({
      {"SlurmctldHost=n1\nSlurmdPort=6817", {"daemon-setup error"}, "SlurmctldPort"},
      {"SlurmctldHost=n1\nSlurmctldPort=6815-6820", {"daemon-setup error"}, "SlurmdPort"},
      {"SlurmdPort=6817"},
      {"SlurmctldHost=n1\nSlurmdPidFile=/var/run/slurmctld.pid", {"daemon-setup error"}},
      {"StateSaveLocation=/tmp/state", {"daemon-setup warning"}, "reboot"},
      {"StateSaveLocation=/tmpfiles"},
      {"StateSaveLocation=/tmp\nNodeName=DEFAULT CPUs=8 RealMemory=16000\n"
       "NodeName=n1 NodeHostname=head Port=7001\nNodeName=n2 NodeHostname=head Port=7002",
       {"daemon-setup note"}},
      {"SrunPortRange=60001-60005", {"daemon-setup warning"}, "5 ports"},
      {"SrunPortRange=60001-63000"},
      {"SlurmdUser=slurm\nProctrackType=proctrack/linuxproc", {"daemon-setup warning"}, "root"},
      {"SlurmdUser=slurm", {"logged-error error"}, "root"},
      {"SlurmUser=slurm", {"daemon-setup warning"}, "/var/spool by default"},
      {"SlurmUser=slurm\nStateSaveLocation=/var/spool/slurmctld"},
      {"SlurmctldHost=n1\nSlurmUser=slurm\nStateSaveLocation=/var/spool/slurmd",
       {"daemon-setup note"},
       "SlurmdSpoolDir"},
      {"SlurmdSpoolDir=/tmp/slurmd", {"daemon-setup note"}, "/tmp"},
      {"SlurmdSpoolDir=/home/slurm", {"daemon-setup note"}, "shared"},
      {"SlurmdSpoolDir=/home/slurm/%n"},

      {at("n[1-2]", "10.0.0.[1-2]") + at("n3", "10.0.0.3")},
      {at("n[1-2]", "10.0.0.[1-2]") + at("n3", "10.0.0.2"), address, "share one address"},
      {"SlurmctldHost=10.0.0.9", address, "NAME(ADDRESS)"},
      {"SlurmctldHost=head(10.0.0.9)"},
      {at("n1", "10.0.0.1 Port=7001") + at("n2", "10.0.0.1 Port=7002")},
      {at("n1", "127.0.0.1") + at("n2", "10.0.0.2"), address, "a node has a loopback"},
      {"SlurmctldHost=head(127.0.0.1)\n" + at("n[1-2]", "10.0.0.[1-2]"), address, "the controller"},
  });
}

TEST_CASE("programs and paths that are written as for a shell are reported") {
  const Strings error{"bad-path error"};
  const Strings warning{"bad-path warning"};
  const std::string power =
      "SuspendProgram=/bin/true\nResumeProgram=\"/bin/true "
      "on\"\nSuspendTime=600\nResumeTimeout=600";
  expect({
      {"MailProg=smail", error, "absolute"},
      {"SlurmdLogFile=~/slurmd.log", error, "expand the ~"},
      {"Epilog=$HOME/epilog", error, "expand the $"},
      {"Epilog=\"/opt/epilog -v\"", warning, "no arguments"},
      {"Epilog=/opt/epilog.d/*\nRebootProgram=\"/sbin/shutdown -r now\"\nResumeTimeout=600\n"
       "SrunProlog=none"},
      {power, warning, "ResumeProgram"},
      {power, {}, "", "", "26.05"},
  });
}

TEST_CASE("what a node's own daemon cannot work with is reported") {
  const std::string broadcast = "NodeName=n1 CPUs=8 RealMemory=16000 BcastAddr=10.0.0.1\n";
  const std::string sized = "NodeName=DEFAULT CPUs=8 RealMemory=16000\nNodeName=n[1-4]\n";
  const std::string compute = "PartitionName=p Nodes=n[1-4] Default=YES";
  expect({
      {broadcast + "CommunicationParameters=NoInAddrAny", {"daemon-setup error"}, "will not start"},
      {broadcast},
      {"SlurmdLogFile=/shared/slurmd.log", {"daemon-setup note"}, "%n"},
      {"SlurmdLogFile=/shared/slurmd-%n.log"},
      {sized + "NodeName=login1\n" + compute, {"orphan-node note"}, "size of a compute node"},
      {sized + "NodeName=login1 CPUs=2 RealMemory=4000\n" + compute},
      {"NodeName=login1\n" + sized + compute},
  });
}

}  // namespace
}  // namespace slurmtopo::testing::sound_cluster
