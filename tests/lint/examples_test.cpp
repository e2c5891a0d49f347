#include <set>

#include "lint/engine.hpp"
#include "lint/example.hpp"
#include "parsers/cluster_reader.hpp"
#include "tests/support/catch.hpp"

namespace slurmtopo::lint {
namespace {

/// The rules that an example draws: its own at any level, and others above a note.
std::set<std::string> rules_drawn(const Rule& rule, const Example& example) {
  const auto cluster =
      read_cluster(example_files(example), {.directory = "."}, Release(rule.example_release));
  Options options;
  if (rule.is_opt_in) options.levels[&rule] = rule.level;
  std::set<std::string> ids;
  for (const Finding& finding : run_rules(*cluster, options)) {
    if (finding.rule == &rule || finding.level > Level::note) ids.emplace(finding.rule->id);
  }
  return ids;
}

TEST_CASE("each rule's bad example draws it alone, and its good example draws nothing") {
  for (const Rule* rule : all_rules()) {
    INFO(rule->id);
    CHECK(rules_drawn(*rule, rule->bad) == std::set{std::string(rule->id)});
    CHECK(rules_drawn(*rule, rule->good) == std::set<std::string>{});
  }
}

}  // namespace
}  // namespace slurmtopo::lint
