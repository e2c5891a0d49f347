#include <algorithm>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/clusters.hpp"
#include "tools/diff/parts.hpp"

namespace slurmtopo {
namespace {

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
  plan::Diff diff{.release = b.release};
  const plan::ComparedCluster one(a, diff.names);
  const plan::ComparedCluster other(b, diff.names);
  plan::compare_settings(a, b, diff);
  plan::compare_nodes(one, other, diff);
  plan::compare_partitions(one, other, diff);
  return diff.settings.empty() && diff.cgroup_settings.empty() && diff.nodes.empty() &&
         diff.partitions.empty();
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
