#include "tests/lint/rules/sound_cluster.hpp"

namespace slurmtopo::testing::sound_cluster {
namespace {

TEST_CASE("a plain job and a whole-node job are tried on each kind of node") {
  const std::string mixed =
      "NodeName=big CPUs=8 RealMemory=64000\nNodeName=small CPUs=8 RealMemory=4000\n";
  const Strings error{"ordinary-job error"};
  const Strings warning{"ordinary-job warning"};
  expect({
      {""},
      {"DefMemPerNode=16001", error, "lower DefMemPerNode to 16000 or less"},
      {"DefMemPerNode=16001\nJobSubmitPlugins=lua", warning, "a job with no options"},
      {"DefMemPerNode=16001\n" + usual + " DefMemPerCPU=2000"},
      {"DefMemPerCPU=2000"},
      {"DefMemPerCPU=2001", warning, "lower DefMemPerCPU to 2000 or less"},
      {"DefMemPerCPU=2001\n" + usual + " MaxCPUsPerNode=4"},
      {"DefMemPerCPU=2000\nNodeName=n1 CPUs=8 RealMemory=16000 MemSpecLimit=8000", warning,
       "8000 MB"},
      {mixed + "DefMemPerNode=8000", warning, "on nodes such as 'small'"},
      {mixed + "DefMemPerCPU=4000", warning, "on some nodes of partition 'p'"},
      {mixed + "DefMemPerCPU=550", {"ordinary-job note"}, "'small'"},
      {mixed + "DefMemPerNode=8000\nDownNodes=small"},
      {usual + " MaxNodes=0", error, "raise the limit"},
      {usual + " MaxCPUsPerNode=0", error, "MaxCPUsPerNode"},
      {"DefMemPerNode=99999\n" + usual + "\nPartitionName=q Nodes=n1 MaxTime=60", error,
       "partition 'p' and 1 more"},
      {"DefMemPerNode=99999\nInclude /srv/absent.conf", {"unreadable-include warning"}},
  });
}

TEST_CASE("a one-core job that takes a whole node is reported") {
  const Strings warning{"one-job-per-node warning"};
  const Strings note{"one-job-per-node note"};
  expect({
      {"SelectTypeParameters=CR_Core_Memory", warning, "no default memory"},
      {"SelectTypeParameters=CR_Core_Memory\nJobSubmitPlugins=lua", note},
      {"SelectTypeParameters=CR_Core_Memory\nNodeName=n1 CPUs=1 RealMemory=2000"},
      {"SelectTypeParameters=CR_Core", {"unenforced-limit note"}, "not a consumable resource"},
      {"DefMemPerNode=8000"},
      {"DefMemPerNode=8001", warning, "8001 MB"},
      {"SelectTypeParameters=CR_Socket_Memory\nDefMemPerCPU=100\n"
       "NodeName=n1 CoresPerSocket=8 RealMemory=2000",
       warning, "sockets"},
      {"SelectType=select/linear", note, "select/linear"},
      {"", warning, "this release's default", "", "23.02"},
      {usual + " OverSubscribe=EXCLUSIVE", note, "exclusive"},
      {usual + "\nPartitionName=whole Nodes=ALL OverSubscribe=EXCLUSIVE"},
  });
}

TEST_CASE("nodes and partitions that jobs cannot use are reported") {
  const std::string cores = "SelectTypeParameters=CR_Core\n";
  const Strings unusable{"unusable-partition warning"};
  expect({
      {"PartitionName=p Nodes=ALL",
       {"no-default-partition warning"},
       "no partition is the default"},
      {"PartitionName=DEFAULT Nodes=ALL", {"no-default-partition warning"}, "has no partition"},
      {"JobSubmitPlugins=lua\nPartitionName=p Nodes=ALL", {"no-default-partition note"}},
      {"JobSubmitPlugins=all_partitions\nPartitionName=p Nodes=ALL"},
      {cores + "NodeName=n1", {"default-node-size warning"}, "1 CPU and 1 MB"},
      {cores + "NodeName=n1 RealMemory=2000", {"default-node-size warning"}, "1 CPU"},
      {cores + "NodeName=n1 CPUs=1 RealMemory=64000", {"default-node-size warning"}, "large"},
      {cores + "NodeName=n1 CPUs=1", {"default-node-size note"}},
      {"PartitionName=p Nodes=n[1-2] Default=YES", {"orphan-node warning"}, "n[3-4]"},
      {"NodeName=n1 CPUs=8 RealMemory=16000\nNodeName=login1,head\nNodeName=x State=FUTURE\n"
       "PartitionName=p Nodes=n1 Default=YES"},
      {usual + "\nPartitionName=q", unusable, "no node in partition 'q'"},
      {usual + "\nPartitionName=q Nodes=\"\"", {"unusable-partition note"}},
      {usual + "\nNodeSet=s Feature=none\nPartitionName=q Nodes=s", unusable, "NodeSet"},
      {usual + "\nPartitionName=q\nMaxNodeCount=9"},
      {"NodeName=n1 CPUs=8 RealMemory=16000 State=DRAIN", unusable, "out of service"},
      {usual + " State=DOWN", unusable, "never start"},
      {usual + " State=DRAIN Alternate=q\nPartitionName=q Nodes=ALL"},
      {usual + " State=DRAIN Alternate=q\nPartitionName=q Nodes=ALL State=DRAIN Alternate=p",
       {"unusable-partition warning", "unusable-partition note"},
       "refused"},
      {usual + " Alternate=q", unusable, "not a partition"},
      {usual + " Alternate=p", unusable, "its own"},
      {usual + " RootOnly=YES", unusable, "root"},
  });
}

TEST_CASE("limits that contradict each other or the nodes are reported") {
  const Strings warning{"conflicting-limits warning"};
  expect({
      {usual + " MinNodes=3 MaxNodes=2", {"conflicting-limits error"}, "above MaxNodes"},
      {usual + " MinNodes=5", {"conflicting-limits error"}, "4 nodes"},
      {usual + "\nPartitionName=wide Nodes=ALL MinNodes=4"},
      {usual + " MaxMemPerNode=20000",
       {"unenforced-limit note", "conflicting-limits note"},
       "what they use"},
      {"DefMemPerCPU=2000\nMaxMemPerCPU=1000\n" + task_cgroup, warning, "2 CPUs", confined},
      {"MaxArraySize=10001"},
      {"MaxArraySize=20001", warning, "20,000 tasks"},
      {"MaxArraySize=20001\nSchedulerParameters=max_array_tasks=500"},
      {"MaxTasksPerNode=4", warning, "8 cores"},
      {"DefMemPerCPU=2000\n" + usual + " OverSubscribe=FORCE:2", warning, "OverSubscribe"},
      {usual + " OverSubscribe=FORCE:2"},
  });
}

}  // namespace
}  // namespace slurmtopo::testing::sound_cluster
