#include "lint/engine/folded_findings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace slurmtopo::lint {

void FoldedFindings::add(Finding finding) {
  constexpr std::size_t most_places_shown = 3;
  // Whether a finding is fatal, and whether its fix may be made, depend on its file.
  std::string key =
      fmt::format("{} {} {}", finding.span.file,
                  finding.given_level ? to_string(*finding.given_level) : "", finding.message);
  const auto [found, is_new] = group_of_message_.try_emplace(std::move(key), groups_.size());
  Group& group =
      is_new ? groups_.emplace_back(Group{.last = finding.span}) : groups_[found->second];
  group.nodes.add(finding.nodes);
  if (is_new) {
    group.first = std::move(finding);
    return;
  }
  if (finding.span == group.last || finding.span == group.first.span) return;
  group.last = finding.span;
  if (++group.places <= most_places_shown)
    group.first.related.push_back({finding.span, "and here"});
  if (auto& fix = group.first.fix; fix && finding.fix) {
    std::ranges::move(finding.fix->edits, std::back_inserter(fix->edits));
  }
}

std::vector<Finding> FoldedFindings::take() {
  std::vector<Finding> findings;
  findings.reserve(groups_.size());
  for (Group& group : groups_) {
    if (group.places > 1)
      group.first.message += fmt::format(" ({})", counted(group.places, "time"));
    group.first.nodes = group.nodes.result();
    findings.push_back(std::move(group.first));
  }
  *this = {};
  return findings;
}

void FoldedFindings::move_to(Report& report) {
  for (Finding& finding : take()) report.add(std::move(finding));
}

}  // namespace slurmtopo::lint
