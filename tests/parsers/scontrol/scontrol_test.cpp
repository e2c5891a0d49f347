#include "parsers/scontrol/scontrol.hpp"

#include <algorithm>
#include <filesystem>

#include "model/base/error.hpp"
#include "tests/support/catch.hpp"
#include "tools/system/disk.hpp"

namespace slurmtopo {
namespace {

std::string recorded_output(std::string_view name) {
  return sys::read_input(std::filesystem::path("tests/data/scontrol-show-topology") / name);
}

TEST_CASE("scontrol: aggregates give sizes, and are no units") {
  LiveTopology topology;
  parse_live_units(recorded_output("block-aggregates/26.05.txt"), topology);
  CHECK(topology.block_sizes == std::vector<std::uint32_t>{4, 8, 16});
  REQUIRE(topology.units.size() == 5);
  CHECK(topology.units[4] == LiveUnit{.name = "rack5", .nodes = "n[17-20]"});
}

TEST_CASE("scontrol: a switch has children and a speed") {
  LiveTopology topology;
  parse_live_units(recorded_output("tree/22.05.txt"), topology);
  REQUIRE(topology.units.size() == 3);
  CHECK(topology.units[1].link_speed == 100U);
  CHECK(topology.units[2].children == "leaf[1-2]");
}

TEST_CASE("scontrol: topoconf lists named topologies") {
  const std::string release = GENERATE("25.05", "25.11", "26.05");
  const auto listed = parse_live_topology_list(
      recorded_output("yaml-block-tree-flat/" + release + ".topoconf.yaml"));
  using enum TopologyKind;
  CHECK(listed == std::vector<LiveTopology>{{"racks", block, true, TopologyFormat::yaml},
                                            {"fabric", tree, false, TopologyFormat::yaml},
                                            {"plain", flat, false, TopologyFormat::yaml}});
  CHECK(parse_live_topology_list("- topology: default\n  block: {}\n  flat: false\n").empty());
}

TEST_CASE("scontrol: free text is no field of a node") {
  const auto nodes = parse_live_nodes(
      "NodeName=n1 CoresPerSocket=1\n   AvailableFeatures=a,b\n   Gres=(null)\n"
      "   State=IDLE+CLOUD+POWERED_DOWN Weight=5\n   BootTime=None SlurmdStartTime=None\n"
      "   Comment=Weight=7 Topology=x:y\n\n"
      "NodeName=n2\n   State=IDLE+DRAIN\n   Reason=a fan [root@2027-01-02]\n   Topology=t:b1\n");
  REQUIRE(nodes.size() == 2);
  CHECK(nodes[0].weight == 5);
  CHECK(nodes[0].features == "a,b");
  CHECK((nodes[0].gres + nodes[0].topology).empty());
  CHECK(nodes[0].condition() == NodeState::cloud);
  CHECK(nodes[1].condition() == NodeState::drained);
  CHECK(nodes[1].reason == "a fan");
  CHECK(nodes[1].topology == "t:b1");
}

TEST_CASE("scontrol: a hostlist is printed as it was written, with blanks and line breaks") {
  LiveTopology topology;
  parse_live_units(
      "BlockName=b1 BlockIndex=0 Nodes=n[1-2]\nn[3-4]\n BlockSize=4\n"
      "BlockName=b2 BlockIndex=1 Nodes=n5 n6, n[7-8] BlockSize=4\n",
      topology);
  CHECK(topology.units == std::vector<LiveUnit>{{"b1", "n[1-2]\nn[3-4]"}, {"b2", "n5 n6, n[7-8]"}});
  CHECK(topology.block_sizes == std::vector<std::uint32_t>{4});
}

TEST_CASE("scontrol: other text is not taken for an empty list") {
  CHECK_THROWS_AS(parse_live_nodes("usage: wrapper\n"), Error);
  CHECK_THROWS_AS(parse_live_partitions("usage: wrapper\n"), Error);
  CHECK_THROWS_AS(parse_live_reservations("usage: wrapper\n"), Error);
  CHECK_THROWS_AS(parse_live_licenses("usage: wrapper\n"), Error);
  CHECK(parse_live_reservations("No reservations in the system\n").empty());
}

}  // namespace
}  // namespace slurmtopo
