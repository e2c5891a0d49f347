#include "lint/engine/rule.hpp"

#include <algorithm>

namespace slurmtopo::lint {

void Report::add(Finding finding) {
  finding.rule = rule_;
  finding.level = finding.given_level.value_or(rule_->level);
  findings_->push_back(std::move(finding));
}

void Report::add_problems(const Cluster& cluster, Problem::Kind kind) {
  for (const Problem& problem : cluster.problems) {
    if (problem.kind != kind) continue;
    Finding finding{.span = problem.span, .message = problem.message, .help = problem.help};
    if (problem.repair) finding.fix = Fix{.edits = {*problem.repair}};
    add(std::move(finding));
  }
}

const Rule* find_rule(std::string_view id) {
  const auto rules = all_rules();
  const auto found = std::ranges::find(rules, id, &Rule::id);
  return found == rules.end() ? nullptr : *found;
}

std::string suggest_rule(std::string_view id) {
  std::vector<std::string_view> ids;
  for (const Rule* rule : all_rules()) ids.push_back(rule->id);
  return did_you_mean(id, ids, "'slurmtopo explain' lists the rules");
}

}  // namespace slurmtopo::lint
