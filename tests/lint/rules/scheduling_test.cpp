#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "lint/engine/engine.hpp"
#include "parsers/hostlist/fold.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/linting.hpp"
#include "tests/support/topologies.hpp"

namespace slurmtopo::testing {
namespace {

/// For a config of tests/data/configs.json.
std::vector<lint::Finding> scheduling_findings(const std::string& name) {
  static const auto configs = nlohmann::json::parse(std::ifstream("tests/data/configs.json"));
  const std::set<std::string_view> rules{"impossible-job-size", "stranded-racks",
                                         "weights-split-job", "block-overrides-weights"};
  for (const auto& config : configs) {
    if (config.at("name") != name) continue;
    auto findings = lint::run_rules(*cluster_of(config.at("files").get<FileTexts>()));
    std::erase_if(findings, [&](const auto& finding) { return !rules.contains(finding.rule->id); });
    return findings;
  }
  throw std::invalid_argument("no config " + name);
}

TEST_CASE("a scheduling finding comes alone, with its evidence") {
  const auto check = [](const std::string& name, std::string_view rule, lint::Level level,
                        const std::string& evidence) {
    INFO(name);
    const auto findings = scheduling_findings(name);
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].rule->id == rule);
    CHECK(findings[0].level == level);
    CHECK_THAT(findings[0].message + findings[0].effect, ContainsSubstring(evidence));
  };
  using enum lint::Level;
  check("block/all-short", "impossible-job-size", note, "jobs of 4, 7-8, 10-12 nodes");
  check("block/empty-blocks-between", "impossible-job-size", warning, "jobs of 5-8 nodes");
  check("block/incomplete-last-group", "stranded-racks", warning, "gets 8 of its 12 nodes");
  check("block/weights-across-blocks", "block-overrides-weights", warning, "n[01-02] (Weight");
  check("tree/weights-split-a-job", "weights-split-job", warning, "-N 3 gets n[01-02,05]");
}

TEST_CASE("a config that schedules well has no scheduling finding") {
  for (const char* name :
       {"block/how-to", "block/spares", "block/uncovered", "block/weights-rank-blocks",
        "block/incomplete-last-group-covered", "tree/equal-weights", "weights/no-topology"}) {
    INFO(name);
    CHECK(scheduling_findings(name).empty());
  }
}

std::vector<lint::Finding> findings_of_racks(const Cluster& cluster) {
  auto findings = lint::run_rules(cluster);
  std::erase_if(findings, [](const lint::Finding& each) { return is_about_brevity(*each.rule); });
  return findings;
}

TEST_CASE("a rack that is one node short gives one finding") {
  const std::string sizes = GENERATE("18", "18,36", "");
  const auto cluster = blocks_of_sizes({18, 18, 18, 18, 18, 18, 18, 18, 18, 17}, sizes).read();
  const auto findings = findings_of_racks(*cluster);
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].rule->id == "short-block");
}

TEST_CASE("without sizes, the racks after the sixteenth are stranded") {
  const auto cluster = blocks_of_sizes(std::vector(17, 18), "").read();
  const auto findings = findings_of_racks(*cluster);
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].rule->id == "stranded-racks");
  CHECK(fold(findings[0].nodes, *cluster) == "r16n[1-18]");
}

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
