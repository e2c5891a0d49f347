#include "parsers/edit/field_edits.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/clusters.hpp"

namespace slurmtopo::testing::field_removal {
namespace {

TEST_CASE("removing a field never joins the next line on") {
  const auto [before, after] = GENERATE(table<std::string, std::string>({
      {"a=1\nWeight=2\nb=3\n", "a=1\nb=3\n"},
      {"a=1 Weight=2\nb=3\n", "a=1\nb=3\n"},
      {"a=1 \\\n  Weight=2\nb=3\n", "a=1 \\\n\nb=3\n"},
      {"a=1 \\ # note\r\n  Weight=2\r\nb=3\r\n", "a=1 \\ # note\r\n\r\nb=3\r\n"},
  }));
  const auto cluster = cluster_of({{"slurm.conf", before}});
  const Field* weight = Record{.fields = cluster->slurm_conf->fields}.find("Weight");
  REQUIRE(weight != nullptr);
  CHECK(apply_edits(before, {removal_of(*weight, cluster->sources)}) == after);
}

}  // namespace
}  // namespace slurmtopo::testing::field_removal
