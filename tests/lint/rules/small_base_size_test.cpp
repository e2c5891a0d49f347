#include "tests/support/catch.hpp"
#include "tests/support/linting.hpp"

namespace slurmtopo::testing {
namespace {

Findings base_size_findings(const std::string& second_rack, const std::string& sizes) {
  const std::string conf =
      "BlockName=a Nodes=n[01-18]\nBlockName=b Nodes=" + second_rack + "\nBlockSizes=" + sizes;
  return of_rule(findings_in({{"topology.conf", conf + "\n"}}, "25.05"), "small-base-size");
}

TEST_CASE("half a rack as the base size names the job that may be split") {
  CHECK(only(base_size_findings("n[19-36]", "9,18")).effect.starts_with("-N 16 "));
}

TEST_CASE("spare nodes, or a smaller rack, are reason enough for a lower base size") {
  CHECK(base_size_findings("n[19-36]", "16").empty());
  CHECK(base_size_findings("n[19-27]", "9").empty());
}

}  // namespace
}  // namespace slurmtopo::testing
