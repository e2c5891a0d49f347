#include "model/topology/resolved.hpp"

#include "model/topology/block_sizes.hpp"
#include "model/topology/self_placements.hpp"
#include "parsers/hostlist/fold.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/topologies.hpp"

namespace slurmtopo::testing {
namespace {

std::string with_n16_at(const std::string& place) {
  return "NodeName=n[01-15]\nNodeName=n16 Topology=" + place + "\n";
}

TEST_CASE("a node's Topology= is cut at commas, and then at the first colon after a name") {
  const auto items = self_placements("racks:b:1,,:fabric:top::new,plain");
  REQUIRE(items.size() == 3);
  CHECK(items[0].topology == "racks");
  CHECK(items[0].unit(TopologyKind::block) == "b:1");
  CHECK(items[0].unit(TopologyKind::ring) == "b");
  CHECK(items[1].topology == "fabric");
  CHECK(items[1].path(TopologyKind::tree) == std::vector<std::string_view>{"top", "new"});
  CHECK(items[2].unit(TopologyKind::tree).empty());
}

TEST_CASE("a node leaves the block of the file for the one that it names") {
  const auto cluster =
      Sample{.plugin = "block", .conf = blocks(), .nodes = with_n16_at("default:b1")}.read();
  const ResolvedTopology& racks = resolved_topologies(*cluster).front();
  CHECK(fold(racks.units[0].nodes, *cluster) == "n[01-04,16]");
  CHECK(fold(racks.units[3].nodes, *cluster) == "n[13-15]");
  CHECK(racks.placed_twice.empty());
  CHECK(&resolve(*cluster, *racks.written) == &racks);
}

TEST_CASE("a node that names no block is assigned to the topology, but not covered") {
  const auto cluster =
      Sample{.plugin = "block", .conf = blocks(), .nodes = with_n16_at("default:x:b1")}.read();
  const ResolvedTopology& racks = resolved_topologies(*cluster).front();
  CHECK(fold(racks.assigned - racks.covered, *cluster) == "n16");
  const auto faults = placement_faults(*cluster);
  REQUIRE(faults.size() == 1);
  CHECK(faults[0].cause == PlacementFault::Cause::unknown_unit);
  CHECK(faults[0].unit == "x:b1");
}

TEST_CASE("a node's path adds switches and raises those above them") {
  const auto cluster =
      Sample{.plugin = "tree", .conf = tree(), .nodes = with_n16_at("default:top:mid:new")}.read();
  const ResolvedTopology& fabric = resolved_topologies(*cluster).front();
  REQUIRE(fabric.added.size() == 2);
  CHECK(fabric.added[1].name == "new");
  CHECK(fabric.added[1].parents == std::vector<std::uint32_t>{5});
  CHECK(fold(fabric.added[0].nodes, *cluster) == "n16");
  const ResolvedUnit& top = fabric.units[fabric.index_of.at("top")];
  CHECK(top.level == 2);
  CHECK(top.nodes == cluster->all_nodes());
  CHECK(fold(top.own, *cluster) == "n16");
  CHECK(placement_faults(*cluster).empty());
}

TEST_CASE("a tree with a cycle or an unknown child is not whole") {
  const std::string children = GENERATE("s[1-4],top", "s[1-5]");
  const auto cluster =
      Sample{.plugin = "tree", .conf = with_all_replaced(tree(), "s[1-4]", children)}.read();
  const ResolvedTopology& fabric = resolved_topologies(*cluster).front();
  CHECK(fabric.is_readable);
  CHECK_FALSE(fabric.is_whole);
  CHECK(fabric.unresolved.empty() == (children == "s[1-5]"));
}

TEST_CASE("without sizes, the first block with nodes gives the base size") {
  const auto cluster = blocks_of_sizes({0, 3, 4, 4}, "").read();
  const ResolvedTopology& racks = resolved_topologies(*cluster).front();
  CHECK(racks.base_size == 3);
  CHECK(usual_size_of(racks.units) == 4);
  CHECK(racks.levels == std::vector<std::uint32_t>{1, 2, 4, 8, 16});
  CHECK(aggregates_of(racks).size() == 3);
}

}  // namespace
}  // namespace slurmtopo::testing
