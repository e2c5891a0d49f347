#include "lint/engine/engine.hpp"

#include <algorithm>

#include "lint/engine/passes.hpp"
#include "model/base/secrets.hpp"
#include "model/base/text.hpp"

namespace slurmtopo::lint {
namespace {

bool is_fatal_finding(const Finding& finding) { return finding.level == Level::fatal; }

bool is_wanted(const Rule& rule, const Options& options) {
  if (rule.check == nullptr) return false;
  return options.levels.contains(&rule) || (!rule.is_opt_in && rule.level >= options.least);
}

void apply_levels(const Options& options, std::vector<Finding>& findings) {
  if (options.levels.empty()) return;
  const auto level_set_for = [&options](const Finding& finding) -> std::optional<Level> {
    const auto set = options.levels.find(finding.rule);
    return is_fatal_finding(finding) || set == options.levels.end() ? finding.level : set->second;
  };
  std::erase_if(findings, [&](const Finding& finding) { return !level_set_for(finding); });
  for (Finding& finding : findings) finding.level = level_set_for(finding).value_or(finding.level);
}

/// What else is found in a template says nothing about the config that it will become.
void let_templates_stand_alone(std::vector<Finding>& findings) {
  const auto is_template = [rule = find_rule("unrendered-template")](const Finding& finding) {
    return finding.rule == rule && finding.level >= Level::error;
  };
  if (std::ranges::none_of(findings, is_template)) return;
  const bool stops_the_controller = std::ranges::any_of(findings, is_fatal_finding);
  std::erase_if(findings, std::not_fn(is_template));
  if (stops_the_controller) findings.front().level = Level::fatal;
}

/// Node names are copies, which `quote` cannot trace to the secret that they were read from.
void withhold_secret_names(const Sources& sources, Finding& finding) {
  if (finding.nodes.empty() || !finding.span.known()) return;
  const std::string_view text = sources.text(finding.span);
  if (hide_secrets(text) == text) return;
  finding.message = finding.rule->summary;
  finding.help = "the names are not shown, since they may be part of a password";
  finding.effect.clear();
  finding.nodes = {};
}

void make_lines_printable(std::string& text) {
  std::string lines;
  for (const std::string_view line : split(text, "\n")) {
    lines.append(lines.empty() ? "" : "\n").append(printable(line));
  }
  text = std::move(lines);
}

/// Sorts small keys, because a finding is costly to move.
std::vector<Finding> sorted_by_place(std::vector<Finding> findings) {
  if (std::ranges::is_sorted(findings, {}, &Finding::span)) return findings;
  std::vector<std::pair<Span, std::size_t>> order;
  order.reserve(findings.size());
  for (const Finding& finding : findings) order.emplace_back(finding.span, order.size());
  std::ranges::sort(order);
  std::vector<Finding> sorted;
  sorted.reserve(findings.size());
  for (const auto& [span, index] : order) sorted.push_back(std::move(findings[index]));
  return sorted;
}

}  // namespace

std::vector<Finding> run_rules(const Cluster& cluster, const Options& options) {
  std::vector<Finding> findings;
  for (const Rule* rule : all_rules()) {
    if (!is_wanted(*rule, options) || !cluster.release.has(rule->releases)) continue;
    Report report(*rule, findings);
    rule->check(cluster, report);
  }
  merge_consequences(cluster, findings);
  for (Finding& finding : findings) fit_to_file_use(cluster, finding);
  check_required_jobs(cluster, options, findings);
  apply_suppressions(cluster, options, findings);
  apply_levels(options, findings);
  let_templates_stand_alone(findings);
  std::erase_if(findings,
                [&options](const Finding& finding) { return finding.level < options.least; });
  findings = sorted_by_place(std::move(findings));
  for (Finding& finding : findings) {
    withhold_secret_names(cluster.sources, finding);
    if (is_fatal_finding(finding) && finding.effect.empty()) {
      finding.effect = "slurmctld will not start";
    }
    finding.message = printable(finding.message);
    for (Related& related : finding.related) related.label = printable(related.label);
    make_lines_printable(finding.effect);
    make_lines_printable(finding.help);
  }
  return findings;
}

}  // namespace slurmtopo::lint
