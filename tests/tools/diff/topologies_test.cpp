#include "tools/diff/topologies.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/topologies.hpp"

namespace slurmtopo::testing {
namespace {

using BlockNames = std::vector<std::string>;

std::vector<plan::TopologyDiff> topology_changes(const Sample& before, const Sample& after) {
  const auto old_cluster = before.read();
  const auto new_cluster = after.read();
  plan::Diff diff{.release = new_cluster->release};
  const plan::ComparedCluster old_side(*old_cluster, diff.names);
  const plan::ComparedCluster new_side(*new_cluster, diff.names);
  compare_outlines(outline_file(old_side, old_cluster->loaded_topology_file()),
                   outline_file(new_side, new_cluster->loaded_topology_file()), diff);
  return diff.topologies;
}

/// From b1 to b4, in pairs, to these names on these of the four racks.
plan::TopologyDiff change_of_blocks(const BlockNames& names,
                                    const std::vector<std::size_t>& racks) {
  std::string conf = "BlockSizes=4,8\n";
  for (std::size_t at = 0; at < names.size(); ++at) {
    conf += "BlockName=" + names[at] + " Nodes=" + four_racks[racks[at] - 1] + "\n";
  }
  const auto changes = topology_changes({.plugin = "block", .conf = blocks(four_racks, "4,8")},
                                        {.plugin = "block", .conf = conf});
  REQUIRE(changes.size() == 1);
  return changes.front();
}

TEST_CASE("a renumbering of blocks is told as renames, and moves no node") {
  const auto change = change_of_blocks({"b2", "b3", "b4", "b5"}, {1, 2, 3, 4});
  BlockNames renames;
  for (const auto& unit : change.units) renames.push_back(unit.old_name + ">" + unit.name);
  CHECK(renames == BlockNames{"b1>b2", "b2>b3", "b3>b4", "b4>b5"});
  CHECK(change.nodes_moved.empty());
  CHECK(change.moves.empty());
  CHECK(change.regrouped.empty());
}

TEST_CASE("a reorder of blocks names the aggregates that it regroups") {
  const auto change = change_of_blocks({"b1", "b3", "b4", "b2"}, {1, 3, 4, 2});
  CHECK(change.reordered == BlockNames{"b2"});
  REQUIRE(change.regrouped.size() == 2);
  for (const auto& aggregate : change.regrouped) CHECK(aggregate.size == 8);
  CHECK(change.regrouped[0].before == BlockNames{"b1", "b2"});
  CHECK(change.regrouped[0].after == BlockNames{"b1", "b3"});
  CHECK(change.regrouped[1].before == BlockNames{"b3", "b4"});
  CHECK(change.regrouped[1].after == BlockNames{"b4", "b2"});
}

TEST_CASE("a reorder inside an aggregate regroups nothing") {
  const auto change = change_of_blocks({"b2", "b1", "b3", "b4"}, {2, 1, 3, 4});
  CHECK(change.reordered.size() == 1);
  CHECK(change.regrouped.empty());
}

TEST_CASE("the regions and placements of a torus are compared by their values") {
  const std::string torus = R"(- topology: t
  torus3d:
    toruses:
    - name: cube
      dims: {x: 4, y: 2, z: 2}
      regions: [{anchor: {x: 0}, dims: {x: 2, y: 2, z: 1}, nodes: "n[01-04]"}]
      placements: [{dims: {x: 2, y: 1, z: 1}, anchor_seed: {y: 0}, anchor_spacing: {z: 0}}]
)";
  const auto changed_key = [&](std::string_view old, std::string_view replacement) {
    const auto changes =
        topology_changes({.yaml = torus}, {.yaml = with_all_replaced(torus, old, replacement)});
    return changes.empty() ? "" : changes.at(0).units.at(0).values.at(0).key;
  };
  CHECK(changed_key("anchor: {x: 0}, ", "").empty());
  CHECK(changed_key("{x: 0}", "{x: 2}") == "regions");
  CHECK(changed_key("n[01-04]", "n[02,01,03-04]") == "regions");
  CHECK(changed_key("{y: 0}", "{y: 1}") == "placements");
  CHECK(changed_key("{z: 0}", "{z: 2}") == "placements");
}

}  // namespace
}  // namespace slurmtopo::testing
