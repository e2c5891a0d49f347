#include "tools/why/alternatives.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/jobs.hpp"

namespace slurmtopo::why {

TEST_CASE("the nearest request that starts comes first") {
  const auto [settings, partition, options, nearest] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {"", "", "--mem=1T", "--mem=64000"},
          {"", "", "-N9 --gres=gpu:1", "--nodes=4 --gres=gpu:1"},
          {"", "", "--gres=gpu:h100:2", "--gres=gpu:2"},
          {"", "", "-N1 -n40", "--nodes=3 --ntasks=40"},
          {"", "", "-N1 --gpus=6", "--nodes=2 --gpus=6"},
          {"", "MaxTime=60", "-t 90", "--partition=gpu --time=1:30:00"},
          {"", "MaxTime=60", "-t 90 -C cpu", "--time=1:00:00 --constraint=cpu"},
          {"DefMemPerNode=99000", "", "-c2", "--cpus-per-task=2 --mem=64000"},
          {"TopologyPlugin=topology/block", "", "-N4 -x c1,c5,g1",
           "--nodes=4 --exclude=c1,c5,g1 --segment=2"},
          {"", "", "-c99 --mem=1T -t 5", "--cpus-per-task=16 --mem=64000 --time=0:05:00"},
      }));
  const auto cluster = testing::job_cluster(settings, partition, "26.05");
  const jobs::Scheduler scheduler(*cluster);
  const jobs::JobRequest request = parse_sbatch_options(options, cluster->release);
  const std::vector<Alternative> found =
      alternatives_to(request, scheduler.ask(request), scheduler);
  REQUIRE_FALSE(found.empty());
  CHECK(to_sbatch_options(found.front().request) == nearest);
  for (const Alternative& each : found) {
    CHECK_THAT(testing::answer_to(to_sbatch_options(each.request), scheduler),
               ContainsSubstring("has room for it"));
  }
}

}  // namespace slurmtopo::why
