#include "model/cluster/values.hpp"

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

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
      "DefMemPerCPU=100\nPartitionName=own DefMemPerNode=900\nPartitionName=zero DefMemPerNode=0\n");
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

/// A trial of tests/live/test_schema.py: a place, a blank, and what stands there.
std::unique_ptr<Cluster> cluster_of_trial(const std::string& trial, std::string_view version) {
  const auto at = [&trial](std::string_view place, char separator) {
    const std::size_t blank = trial.find(' ');
    std::string text = trial.substr(0, blank) == place ? trial.substr(blank + 1) : "";
    std::ranges::replace(text, ';', separator);
    return text + '\n';
  };
  return testing::cluster_of(
      {{"slurm.conf",
        "ClusterName=c\nSelectType=select/cons_tres\nPriorityType=priority/multifactor\n" +
            at("global", '\n') + "NodeName=DEFAULT RealMemory=64000 " + at("node_default", ' ') +
            "NodeName=n[01-04] " + at("node", ' ') + "PartitionName=DEFAULT MaxTime=7-0 " +
            at("partition_default", ' ') + "PartitionName=p Nodes=ALL " + at("partition", ' ')},
       {"cgroup.conf", at("cgroup", '\n')}},
      version);
}

bool mean_the_same(const Cluster& a, const Cluster& b) {
  return changed_values(Values(a), Values(b)).empty() &&
         changed_values(Values(a, a.node_kinds[0]), Values(b, b.node_kinds[0])).empty() &&
         changed_values(Values(a, a.partitions[0]), Values(b, b.partitions[0])).empty() &&
         changed_values(Values(a, Section::cgroup, a.cgroup_conf),
                        Values(b, Section::cgroup, b.cgroup_conf))
             .empty();
}

TEST_CASE("schema: values mean the same exactly where a real controller showed the same") {
  for (const auto& file : std::filesystem::directory_iterator("tests/data/same-values")) {
    const std::string version = file.path().stem();
    for (const auto& groups : nlohmann::json::parse(std::ifstream(file.path()))) {
      std::unique_ptr<Cluster> previous;
      for (const auto& group : groups) {
        auto first = cluster_of_trial(group.front(), version);
        CAPTURE(version, group.dump());
        if (previous) CHECK_FALSE(mean_the_same(*previous, *first));
        for (const std::string trial : group) {
          CAPTURE(trial);
          CHECK(mean_the_same(*first, *cluster_of_trial(trial, version)));
        }
        previous = std::move(first);
      }
    }
  }
}

}  // namespace
}  // namespace slurmtopo
