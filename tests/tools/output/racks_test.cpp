#include "tools/output/views/racks.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/clusters.hpp"

namespace slurmtopo::testing {
namespace {

using views::Activity;

/// Two racks of four, and a node in none.
struct TwoRacks {
  /// `activity` has a letter for each node: idle, busy, reserved or unavailable.
  explicit TwoRacks(std::string_view activity = "iiiiiiiii", const std::string& partition = "")
      : cluster(cluster_of(
            {{"slurm.conf",
              "TopologyPlugin=topology/block\nNodeName=n[1-9]\nPartitionName=p Nodes=n[1-8] " +
                  partition + "\n"},
             {"topology.conf",
              "BlockName=a Nodes=n[1-4]\nBlockName=b Nodes=n[5-8]\nBlockSizes=4\n"}})),
        states(states_of(activity)),
        overview(*cluster, *cluster->loaded_topologies().front(), std::nullopt, states) {}

  static views::NodeStates states_of(std::string_view activity) {
    views::NodeStates states{.is_live = true};
    for (const char letter : activity)
      states.of_node.push_back(
          {views::activities.at(std::string_view("ibru").find(letter)), "down"});
    return states;
  }

  /// `domains` has a letter for each node's domain, '-' for none, and ' ' where it did not answer.
  [[nodiscard]] std::string fabric_problems(std::string_view domains) const {
    std::vector<views::TrayReport> trays;
    for (NodeId node = 0; node < domains.size(); ++node) {
      if (domains[node] != ' ')
        trays.push_back({node, domains.substr(node, domains[node] == '-' ? 0 : 1)});
    }
    views::RackReport report = views::rack_report(overview, states, {});
    views::compare_fabric(report, trays);
    return views::rack_problems_text(report);
  }

  std::unique_ptr<Cluster> cluster;
  views::NodeStates states;
  views::Overview overview;
};

TEST_CASE("a rack needs attention below its threshold of usable nodes") {
  const TwoRacks racks("bbruiiiii");
  const views::RackReport report = views::rack_report(racks.overview, racks.states, {});
  CHECK(report.racks[0].counts[Activity::busy] == 2);
  CHECK(views::rack_problems_text(report) == "a: 3 usable nodes, fewer than 4\na: n4: down\n");
  CHECK(
      views::rack_problems_text(views::rack_report(racks.overview, racks.states, {.min_usable = 3}))
          .empty());
}

TEST_CASE("the jobs that could start in a rack follow its idle nodes and its partition") {
  using Counts = std::vector<std::uint32_t>;
  const auto [partition, first, second] = GENERATE(table<std::string, Counts, Counts>({
      {"", {0, 1, 3}, {1, 2, 4}},
      {"MaxNodes=2", {0, 1, 3}, {0, 2, 4}},
      {"State=DOWN", {0, 0, 0}, {0, 0, 0}},
      {"ExclusiveTopo=YES", {0, 0, 0}, {1, 1, 1}},
  }));
  const TwoRacks racks("biiiiiiii", partition);
  const views::RackReport report = views::rack_report(racks.overview, racks.states, {});
  CHECK(report.job_sizes == Counts{4, 2, 1});
  CHECK(report.racks[0].jobs == first);
  CHECK(report.racks[1].jobs == second);
}

TEST_CASE("a tray is judged by the NVLink domain that most of its block has") {
  const TwoRacks racks;
  CHECK(racks.fabric_problems("xxxxyyyy").empty());
  CHECK(racks.fabric_problems("x-xxyyyy") == "a: n2: NVLink is down on some or all GPUs\n");
  CHECK(racks.fabric_problems("zxxxyyyy") == "a: n1: split off, in an NVLink domain of its own\n");
  CHECK(racks.fabric_problems("yxxxyyyy") == "a: n1: in the NVLink domain of b\n");
  CHECK(racks.fabric_problems("xxxxxxxx") == "b: n[5-8]: in the NVLink domain of a\n");
  CHECK(racks.fabric_problems("xxxxyyyyy") == "b: n9: in its NVLink domain, but in no block\n");
  CHECK_THAT(racks.fabric_problems(" -xxyyyy"), ContainsSubstring("a: n1: not in the output"));
}

}  // namespace
}  // namespace slurmtopo::testing
