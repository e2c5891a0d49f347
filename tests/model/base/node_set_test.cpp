#include "model/base/node_set.hpp"

#include <bitset>
#include <random>

#include "tests/support/catch.hpp"

namespace slurmtopo {
namespace {

using NodeBits = std::bitset<32>;

NodeSet set_from_bits(NodeBits bits, std::mt19937& dice) {
  std::vector<NodeId> nodes;
  for (NodeId node = 0; node < bits.size(); ++node) {
    if (bits[node]) nodes.push_back(node);
  }
  std::ranges::shuffle(nodes, dice);
  NodeSet set;
  for (const NodeId node : nodes) set.add(node);
  return set;
}

TEST_CASE("node sets combine as bit sets do") {
  std::mt19937 dice(1);
  for (int round = 0; round < 1000; ++round) {
    const NodeBits a = dice();
    const NodeBits b = dice() >> (dice() % a.size());
    const NodeSet left = set_from_bits(a, dice);
    const NodeSet right = set_from_bits(b, dice);
    REQUIRE(left.size() == a.count());
    REQUIRE(left.contains(7) == a[7]);
    REQUIRE(NodeSet(std::vector<NodeId>(left.begin(), left.end())) == left);
    REQUIRE((left | right) == set_from_bits(a | b, dice));
    REQUIRE((left & right) == set_from_bits(a & b, dice));
    REQUIRE((left - right) == set_from_bits(a & ~b, dice));
  }
}

}  // namespace
}  // namespace slurmtopo
