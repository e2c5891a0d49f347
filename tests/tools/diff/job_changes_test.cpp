#include <string>
#include <vector>

#include "tests/support/catch.hpp"
#include "tests/support/clusters.hpp"
#include "tools/diff/diff.hpp"

namespace slurmtopo::testing {
namespace {

/// Each text ends the line of the GPU nodes, the partition's line or the file.
struct JobSite {
  std::string node = "Gres=gpu:a100:4 Features=ib RealMemory=64000";
  std::string partition = "Default=YES";
  std::string settings = "Licenses=sim:4";
  std::string racks = "BlockName=a Nodes=c[1-4]\nBlockName=b Nodes=g[1-4]\n";

  [[nodiscard]] std::unique_ptr<Cluster> read() const {
    return cluster_of(
        {{"slurm.conf",
          "SelectType=select/cons_tres\nGresTypes=gpu\nTopologyPlugin=topology/block\n"
          "NodeName=c[1-4] CPUs=8 RealMemory=32000\nNodeName=g[1-4] CPUs=8 " +
              node + "\nPartitionName=p Nodes=ALL " + partition + "\n" + settings + "\n"},
         {"topology.conf", racks + "BlockSizes=4\n"}},
        "25.05");
  }
};

plan::JobChanges job_changes(const JobSite& before, const JobSite& after) {
  const Overlay files;
  const auto old = before.read();
  const auto now = after.read();
  return plan::compare_configs({old.get(), &files}, {now.get(), &files}).jobs;
}

std::string options_in(const std::vector<plan::JobExample>& examples) {
  std::string lines;
  for (const plan::JobExample& job : examples) lines += "[" + job.options + "]";
  return lines;
}

TEST_CASE("diff names the smallest job for each thing that shrinks, and gains it the other way") {
  const std::vector<std::pair<JobSite, std::string>> cases{
      {{.node = "Gres=gpu:a100:4 Features=ib RealMemory=50000"}, "--nodes=1 --mem=50001]"},
      {{.node = "Gres=gpu:a100:2 Features=ib RealMemory=64000"}, "--nodes=1 --gres=gpu:3]"},
      {{.node = "Gres=gpu:h100:4 Features=ib RealMemory=64000"}, "--gres=gpu:a100:1]"},
      {{.node = "Gres=gpu:a100:4 RealMemory=64000"}, "--constraint=ib]"},
      {{.partition = "Default=YES MaxTime=60"}, "[--partition=p --time=1:01:00]"},
      {{.partition = "Default=YES MaxNodes=3"}, "[--partition=p --nodes=4]"},
      {{.partition = "Default=YES State=DOWN"}, "[--partition=p]"},
      {{.partition = ""}, "[]"},
      {{.settings = "Licenses=sim:2"}, "--licenses=sim:3]"},
      {{.settings = "Licenses=sim:4\nDefMemPerCPU=10000"}, "[--partition=p --ntasks=25]"},
      {{.racks = "BlockName=a Nodes=c[1-3],g1\nBlockName=b Nodes=c4,g[2-4]\n"},
       "--nodes=4 --constraint=ib]"}};
  for (const auto& [site, options] : cases) {
    CHECK_THAT(options_in(job_changes({}, site).lost), ContainsSubstring(options));
    CHECK_THAT(options_in(job_changes(site, {}).gained), ContainsSubstring(options));
  }
}

TEST_CASE("diff lists the jobs that are most like a site's own first") {
  const JobSite smaller{.node = "Gres=gpu:a100:4 RealMemory=50000"};
  CHECK_THAT(options_in(job_changes({}, smaller).lost),
             ContainsSubstring("--mem=50001][--partition=p --nodes=1 --constraint=ib]"));
}

TEST_CASE("diff finds a loss that only a job with several options shows") {
  const auto changes = job_changes({}, {.partition = "Default=YES DefCpuPerGPU=2"});
  CHECK(options_in(changes.lost) == "[--partition=p --gres=gpu:4 --mem-per-cpu=8001]");
}

TEST_CASE("a change that only gives more loses no job, and one outside the model is named") {
  const auto changes = job_changes({}, {.node = "Gres=gpu:a100:4 Features=ib,new RealMemory=96000",
                                        .partition = "Default=YES AllowGroups=hpc"});
  CHECK(changes.lost.empty());
  CHECK(changes.not_checked.contains("the change to a partition's AllowGroups"));
}

}  // namespace
}  // namespace slurmtopo::testing
