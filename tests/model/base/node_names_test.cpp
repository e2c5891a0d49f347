#include "model/base/node_names.hpp"
#include <string>
#include "model/base/node_groups.hpp"
#include "tests/support/catch.hpp"

namespace slurmtopo::testing::node_names {
namespace {

TEST_CASE("Names are numbered in the order of first sight, and outlive what was passed") {
  NodeNames names;
  for (int round = 0; round < 2; ++round) {
    for (NodeId node = 0; node < 1000; ++node)
      REQUIRE(names.intern("n" + std::to_string(node)) == node);
  }
  const NodeNames moved = std::move(names);
  CHECK(moved.size() == 1000);
  CHECK(std::string(moved[8]) == "n8");
  CHECK(moved.find("n999") == NodeId{999});
  CHECK(!moved.find("n08"));
}

TEST_CASE("Nodes with the same traits stay in one group") {
  NodeGroups groups(4);
  for (const NodeId node : {0U, 1U, 3U}) groups.give(node, 7);
  groups.give(1, 8);
  const auto set = [](std::vector<NodeId> nodes) { return NodeSet(std::move(nodes)); };
  CHECK((groups.result() == std::vector{set({0, 3}), set({1}), set({2})}));
}

}  // namespace
}  // namespace slurmtopo::testing::node_names
