#include "model/jobs/scheduler.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/jobs.hpp"

namespace slurmtopo::jobs {
namespace {

using testing::answer_to;
using testing::job_cluster;

constexpr const char* with_blocks = "TopologyPlugin=topology/block\n";
constexpr const char* with_database = "AccountingStorageType=accounting_storage/slurmdbd\n";

NodeSet nodes_from(NodeId first, NodeId count) {
  return NodeSet(NodeSet::Run{first, first + count});
}

}  // namespace

TEST_CASE("a job that does not start gets its cause, with the numbers and the line") {
  struct Case {
    std::string settings, partition, options, answer, marked;
  };
  const Case each = GENERATE(values<Case>({
      {"", "", "--mem=70000",
       "refused: no node in partition 'all' can run the job: it needs 70000 MB per node (from "
       "--mem), but they have 64000 MB",
       "64000"},
      {"", "", "-N5 --gres=gpu:1",
       "refused: it needs 5 nodes, but partition 'all' has only 4 that it can use; other nodes are "
       "ruled out because they have no GPU",
       "c[1-8]"},
      {"", "", "--gres=gpu:8",
       "refused: no node in partition 'all' can run the job: it needs 8 GPUs per node, but they "
       "have 4",
       "gpu:a100:4"},
      {"", "", "-N2 --gpus=10",
       "refused: it needs 10 GPUs, but the nodes that it can use in partition 'all' have at most 8",
       ""},
      {"", "", "-p gpus", "refused: there is no partition 'gpus', but there is 'gpu'", ""},
      {"", "", "-L sim:5", "refused: it asks for 5 of license 'sim', but the cluster has 4",
       "sim:4"},
      {"", "", "--array=1-1001",
       "refused: its highest array index is 1001, which MaxArraySize=1001 does not allow", ""},
      {"MaxJobCount=500", "", "--array=0-500",
       "refused: its array has 501 tasks, which MaxJobCount=500 does not allow", "500"},
      {"", "", "--hold", "waits: --hold keeps it pending until it is released", ""},
      {"", "MaxTime=60", "-t 61",
       "never: it asks for a time limit of 1:01:00, but partition 'all' has MaxTime=1:00:00", "60"},
      {"EnforcePartLimits=ALL", "MaxTime=60", "-t 61",
       "refused: it asks for a time limit of 1:01:00, but partition 'all' has MaxTime=1:00:00",
       "60"},
      {"", "MaxNodes=4", "-N2-6", "never: it asks for up to 6 nodes, but partition 'all' allows 4",
       "4"},
      {"", "MaxCPUsPerNode=6", "-c7",
       "refused: no node in partition 'all' can run the job: it needs 7 CPUs per node, but "
       "MaxCPUsPerNode allows it only 6",
       "6"},
      {"", "State=DOWN", "", "never: partition 'all' has State=DOWN", "DOWN"},
      {"DownNodes=g[1-4]", "", "--gpus=1",
       "never: no node in partition 'all' can run the job: they are down, drained or not yet in "
       "service",
       ""},
      {with_blocks, "", "-N4 -x c1,c5,g1",
       "refused: it needs 4 nodes in one block, but partition 'all' has at most 3 that it can use; "
       "other nodes are ruled out because the job excludes them",
       ""},
      {with_blocks, "", "-n70",
       "refused: it needs 70 CPUs in one block, but the nodes that it can use in partition 'all' "
       "have at most 64",
       ""},
      {with_blocks, "", "-N12 --segment=3",
       "refused: it needs 4 segments of 3 nodes, each in one block, but partition 'all' has room "
       "for 3",
       ""},
  }));
  const auto cluster = job_cluster(each.settings, each.partition);
  const Scheduler scheduler(*cluster);
  CHECK(answer_to(each.options, scheduler) == each.answer);
  const JobRequest request = parse_sbatch_options(each.options, cluster->release);
  const Span span = scheduler.ask(request).root().span;
  CHECK((span.known() ? cluster->sources.text(span) : "") == each.marked);
}

TEST_CASE("a default that rules a job out is named with its line") {
  const auto cluster = job_cluster("DefMemPerCPU=5000");
  const Scheduler scheduler(*cluster);
  const JobRequest request{.cpus_per_task = 14};
  const Obstacle root = scheduler.ask(request).root();
  CHECK(describe_drop(root) ==
        "it needs 70000 MB per node (from DefMemPerCPU), but they have 64000 MB");
  CHECK(cluster->sources.text(root.asked_at) == "5000");
}

TEST_CASE("an explanation accounts for each node of the partition once") {
  const auto cluster = job_cluster();
  const Scheduler scheduler(*cluster);
  const JobRequest request = parse_sbatch_options("-N4 -c4 --gres=gpu:2 -x g1", cluster->release);
  const PartitionTrace trace = scheduler.explain(request).partitions.at(0);
  REQUIRE(trace.dropped.size() == 2);
  CHECK(trace.dropped[0].nodes == nodes_from(8, 1));
  CHECK(trace.dropped[1].nodes == nodes_from(0, 8));
  REQUIRE(trace.usable.size() == 1);
  CHECK(trace.usable[0].nodes == nodes_from(9, 3));
  CHECK(std::tuple(trace.usable[0].cpus, trace.usable[0].gpus, trace.usable[0].memory) ==
        std::tuple(16, 4, 64000));
}

TEST_CASE("a job waits for what is in use, and starts on what is free") {
  const auto cluster = job_cluster();
  const Allocation job{
      .nodes = nodes_from(8, 4), .cpu_count = 12, .memory = 60000, .gres = {{"gpu", "", 3}}};
  const Scheduler scheduler(*cluster,
                            {.allocations = {job}, .licenses = {{"sim", 4, 3}}, .is_live = true});
  const std::string none = "waits: no node in partition 'gpu' can run the job: it needs ";
  CHECK(
      answer_to("-p gpu -N4 -c4 --mem=4000 --gres=gpu:1 -L sim", scheduler).starts_with("starts"));
  CHECK(answer_to("-p gpu -c5 --mem=1", scheduler) ==
        none + "5 CPUs per node, but they have at most 4 free");
  CHECK(answer_to("-p gpu --mem=4001", scheduler) ==
        none + "4001 MB per node (from --mem), but they have at most 4000 MB free");
  CHECK(answer_to("-p gpu --mem=1 --gres=gpu:2", scheduler) ==
        none + "2 GPUs per node, but they have at most 1 free");
  CHECK_THAT(answer_to("-p gpu --mem=1 --exclusive", scheduler),
             ContainsSubstring("need the node exclusively"));
  CHECK(answer_to("-L sim:2", scheduler) ==
        "waits: it needs 2 of license 'sim', which has only 1 free");
  CHECK(answer_to("-p gpu --gres=gpu:5", scheduler).starts_with("refused"));
}

TEST_CASE("a node that one user holds takes only that user's jobs") {
  const auto cluster = job_cluster();
  const Allocation job{
      .nodes = nodes_from(8, 4), .cpu_count = 2, .exclusive = Exclusive::user, .user = "ann"};
  const Scheduler scheduler(*cluster, {.allocations = {job}});
  JobRequest request{.partitions = {"gpu"}, .user = "ann"};
  CHECK(scheduler.ask(request).verdict == Verdict::starts);
  request.user = "bob";
  CHECK(scheduler.ask(request).filter.cause == Cause::held_by_others);
}

TEST_CASE("a reservation stops the jobs that would run into it, unless they name it") {
  const auto cluster = job_cluster();
  const auto answer = [&cluster](Count starts_in, const std::string& options) {
    const Scheduler scheduler(
        *cluster, {.reservations = {{"r", nodes_from(8, 4), starts_in}}, .is_live = true});
    const std::string text = answer_to(options, scheduler);
    return text.substr(0, text.find(':'));
  };
  CHECK(answer(60, "-p gpu -t 60") == "starts");
  CHECK(answer(60, "-p gpu -t 61") == "waits");
  CHECK(answer(60, "--reservation=r") == "waits");
  CHECK(answer(0, "-N4 --reservation=r") == "starts");
  CHECK(answer(0, "-N5 --reservation=r") == "refused");
  CHECK(answer(0, "--reservation=other") == "refused");
}

TEST_CASE("a job that waits beside idle nodes is told where the room is") {
  const auto cluster = job_cluster(with_blocks);
  const Scheduler scheduler(*cluster, {.unavailable = NodeSet(std::vector<NodeId>{0, 4, 8})});
  CHECK(
      answer_to("-N4", scheduler)
          .starts_with("waits: it needs 4 nodes in one block, but partition 'all' has at most 3"));
  CHECK(answer_to("-N4 --segment=2", scheduler).starts_with("starts"));
}

TEST_CASE("a verdict that turns on what is not checked is unknown") {
  const auto [settings, options, verdict, otherwise] =
      GENERATE(table<std::string, std::string, Verdict, Verdict>({
          {"", "--dependency=afterok:1", Verdict::unknown, Verdict::starts},
          {"", "--dependency=afterok:1 --mem=1T", Verdict::refused, Verdict::unknown},
          {"", "--container-image=x", Verdict::unknown, Verdict::starts},
          {"", "--reservation=r", Verdict::unknown, Verdict::starts},
          {"", "-t 90 --qos=long", Verdict::never, Verdict::unknown},
          {with_database, "-t 90 --qos=long", Verdict::unknown, Verdict::never},
          {with_database, "-L matlab@server", Verdict::unknown, Verdict::starts},
          {"JobSubmitPlugins=lua", "-t 90", Verdict::unknown, Verdict::never},
          {"JobSubmitPlugins=lua", "-t 30", Verdict::starts, Verdict::unknown},
          {"SchedulerParameters=ignore_prefer_validation", "--prefer=x", Verdict::unknown,
           Verdict::refused},
          {"MaxNodeCount=100", "--mem=1T", Verdict::unknown, Verdict::refused},
          {"JobSubmitPlugins=require_timelimit", "", Verdict::refused, Verdict::unknown},
      }));
  const auto cluster = job_cluster(settings, "MaxTime=60");
  const Scheduler scheduler(*cluster);
  const JobRequest request = parse_sbatch_options(options, cluster->release);
  INFO(options);
  CHECK(scheduler.ask(request).verdict == verdict);
  CHECK(scheduler.ask(request).otherwise == otherwise);
}

TEST_CASE("what was not checked is named") {
  const auto cluster =
      job_cluster(std::string(with_database) + "JobSubmitPlugins=lua", "AllowGroups=staff");
  const JobRequest request = parse_sbatch_options("-A physics -o out", cluster->release);
  CHECK(Scheduler(*cluster).explain(request).not_checked ==
        std::vector<std::string>{"QOS and account limits, which slurmdbd holds",
                                 "job_submit/lua, which may change or refuse any job",
                                 "AllowGroups=staff of partition 'all'", "--account=physics",
                                 "running jobs, reservations and nodes that have gone down"});
}

}  // namespace slurmtopo::jobs
