#include "model/jobs/placement.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/topologies.hpp"

namespace slurmtopo::testing {
namespace {

TEST_CASE("the search for blocks stops at an empty one") {
  const auto cluster = blocks_of_sizes({4, 4, 4, 4, 4, 4, 4, 0, 4, 4, 4, 0, 0}, "4,16").read();
  const Placement placement(*cluster, cluster->partitions.front());
  CHECK(placement.fits({.nodes = 28}).outcome == Outcome::starts);
  const Fit fit = placement.fits({.nodes = 40});
  CHECK(fit.outcome == Outcome::cannot_start);
  CHECK_THAT(fit.reason, ContainsSubstring("no usable node"));
}

TEST_CASE("the limits of a partition bound its job sizes") {
  Sample sample = blocks_of_sizes({4, 4}, "4");
  sample.partitions = "PartitionName=p Nodes=ALL MinNodes=2 MaxNodes=6\n";
  const auto cluster = sample.read();
  const Placement placement(*cluster, cluster->partitions.front());
  CHECK(to_string(placement.sizes().possible) == "2-6");
  CHECK_THAT(placement.fits({.nodes = 1}).reason, ContainsSubstring("MinNodes=2"));
  CHECK_THAT(placement.fits({.nodes = 7}).reason, ContainsSubstring("MaxNodes=6"));
}

TEST_CASE("the job sizes of the largest cluster are worked out in full") {
  const auto cluster = blocks_of_sizes(std::vector(3600, 18), "18,36,72").read();
  const Placement placement(*cluster, cluster->partitions.front(), nodes_named(*cluster, "r7n1"));
  CHECK(placement.largest_job() == 64799U);
  const JobSizes sizes = placement.sizes();
  CHECK(sizes.impossible.empty());
  CHECK(sizes.unknown.empty());
}

TEST_CASE("the ranges of job sizes say of each size what a search for it finds") {
  const std::vector<int> racks =
      GENERATE(std::vector{2, 4, 4, 4, 4, 4, 4, 4, 4, 1}, std::vector(12, 3),
               std::vector{6, 6, 6, 6, 3, 3, 3, 3, 3, 3});
  const std::string levels = GENERATE("4", "4,8", "4,32");
  const auto cluster = blocks_of_sizes(racks, levels).read();
  const Placement placement(*cluster, cluster->partitions.front());
  JobSizes found;
  for (std::uint32_t nodes = 1; nodes <= placement.nodes().size(); ++nodes)
    append(found.with(placement.fits({.nodes = nodes}).outcome), {nodes, nodes});
  CAPTURE(racks, levels);
  CHECK(to_string(placement.sizes().possible) == to_string(found.possible));
  CHECK(to_string(placement.sizes().impossible) == to_string(found.impossible));
  CHECK(placement.largest_job() == found.possible.back().last);
}

TEST_CASE("under a tree, a segment must divide the job from 26.05 on") {
  const auto outcome = [](std::string_view release, std::uint32_t nodes) {
    const auto cluster = Sample{.plugin = "tree", .conf = tree()}.read(release);
    return Placement(*cluster, cluster->partitions.front())
        .fits({.nodes = nodes, .segment = 2})
        .outcome;
  };
  CHECK(outcome("25.11", 3) == Outcome::starts);
  CHECK(outcome("26.05", 3) == Outcome::cannot_start);
  CHECK(outcome("26.05", 4) == Outcome::starts);
  CHECK(outcome("26.05", 1) == Outcome::starts);
}

}  // namespace
}  // namespace slurmtopo::testing
