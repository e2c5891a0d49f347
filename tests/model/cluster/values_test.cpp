#include "model/cluster/values.hpp"

#include <algorithm>

#include "model/cluster/plugins.hpp"
#include "model/cluster/settings.hpp"
#include "model/schema/key_table.hpp"
#include "parsers/conf/comparison.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/clusters.hpp"

namespace slurmtopo {
namespace {

std::unique_ptr<Cluster> with_lines(const std::string& lines, std::string_view version = "26.05") {
  return testing::cluster_of({{"slurm.conf", lines}}, version);
}

TEST_CASE("values: a partition of whole nodes for one user is Exclusive=NODE, as scontrol says") {
  const auto cluster = with_lines(
      "NodeName=n1\nPartitionName=p Nodes=n1 OverSubscribe=EXCLUSIVE ExclusiveUser=YES\n");
  CHECK(Values(*cluster, cluster->partitions.at(0))["Exclusive"].text == "NODE");
}

TEST_CASE("values: each names the field that set it, or is the release's default") {
  const auto cluster = with_lines(
      "NodeName=DEFAULT Weight=7\nNodeName=n1 Procs=8\n"
      "PartitionName=DEFAULT MaxTime=1:30 ExclusiveUser=YES\nPartitionName=p Nodes=n1\n");
  const Values partition(*cluster, cluster->partitions.at(0));
  CHECK(partition["MaxTime"].number() == 2U);
  CHECK(cluster->sources.place(partition["MaxTime"].span()) == "slurm.conf:3:31");
  CHECK_FALSE(partition["ExclusiveUser"].is_set());
  CHECK_FALSE(partition["ExclusiveUser"].is_on());
  const Values node(*cluster, cluster->node_kinds.at(0));
  CHECK(cluster->sources.text(node["CPUs"].field->name_span()) == "Procs");
  CHECK(node["Sockets"].number() == 8U);
  CHECK(node["Weight"].number() == 7U);
  CHECK(Values(*cluster)["TreeWidth"].number() == 16U);
  CHECK(Values(*with_lines("", "23.02"))["TreeWidth"].number() == 50U);
}

TEST_CASE("values: a list has the words that its words imply") {
  const auto cluster = with_lines("PrologFlags=x11\nTaskPlugin=cgroup\nPrivateData=Jobs\n");
  const Values settings(*cluster);
  CHECK(settings["PrologFlags"].has("Contain"));
  CHECK_FALSE(settings["PrologFlags"].has("NoHold"));
  CHECK(settings["TaskPlugin"].has("task/cgroup"));
  CHECK(settings["PrivateData"].words() == std::set<std::string>{"job"});
}

TEST_CASE("values: the last word on a node's state decides whether it is available") {
  const auto cluster = with_lines(
      "NodeName=n0 State=drained\nNodeName=n1 State=FAILING\nNodeName=n2 State=CLOUD\n"
      "NodeName=n3 State=DOWN\nNodeName=n[4-6]\n"
      "DownNodes=n[4-5]\nDownNodes=n[3,5] State=IDLE\nDownNodes=n[0,6] State=UNKNOWN\n");
  CHECK(unavailable_nodes(*cluster) == NodeSet(std::vector<NodeId>{0, 1, 4}));
}

TEST_CASE("values: a partition's limit on memory replaces both of the cluster's") {
  const auto cluster = with_lines(
      "DefMemPerCPU=100\nPartitionName=own DefMemPerNode=900\nPartitionName=zero "
      "DefMemPerNode=0\n");
  CHECK_FALSE(partition_limit(*cluster, cluster->partitions.at(0), "DefMemPerCPU"));
  CHECK(partition_limit(*cluster, cluster->partitions.at(0), "DefMemPerNode")->value == 900);
  CHECK(partition_limit(*cluster, cluster->partitions.at(1), "DefMemPerCPU")->value == 100);
}

TEST_CASE("values: a path differs by case, and ControlMachine is SlurmctldHost") {
  const auto changes = [](const std::string& before, const std::string& after) {
    return changed_values(Values(*with_lines(before)), Values(*with_lines(after))).size();
  };
  CHECK(changes("StateSaveLocation=/var/a\n", "StateSaveLocation=/var/A\n") == 1);
  const std::string hosts = "SlurmctldHost=a(10.0.0.1)\nSlurmctldHost=b\n";
  CHECK(changes(hosts, "ControlMachine=a\nControlAddr=10.0.0.1\nBackupController=b\n") == 0);
  CHECK(changes(hosts, "ControlMachine=a\nBackupController=b\n") == 1);
}

TEST_CASE("schema: a key is read as plugins exactly if it names plugins") {
  for (const KeySpec& spec : key_specs) {
    const Key key(spec.name);
    const Release release(std::max(spec.releases.since, known_releases.front()));
    const bool is_alias = std::ranges::count(key_aliases(), key, &Alias::name) > 0;
    if (is_alias || spec.section != Section::global) continue;
    INFO(spec.name);
    CHECK((traits_of(spec.section, key, release).form == Form::plugins) ==
          (std::ranges::count(plugin_keys(), key, &PluginKey::key) > 0));
  }
}

}  // namespace
}  // namespace slurmtopo
