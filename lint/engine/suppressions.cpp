#include "lint/engine/passes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "lint/engine/rule.hpp"
#include "parsers/conf/ignore_comments.hpp"

namespace slurmtopo::lint {
namespace {

enum class SuppressionUse : std::uint8_t { unused, meets_fatal, used };

struct Suppression {
  const Rule* rule = nullptr;
  /// Of the rule's id in a comment; unknown in the settings.
  Span span;
  Span scope;
  std::optional<NodeSet> nodes;
  bool must_be_used = true;
  SuppressionUse use = SuppressionUse::unused;

  /// Notes the use, and says whether the finding goes.
  bool take(const Finding& finding) {
    const Span at = finding.span;
    if (scope.known() &&
        (at.file != scope.file || at.begin < scope.begin || at.begin > scope.end)) {
      return false;
    }
    if (nodes && (finding.nodes.empty() || !(finding.nodes - *nodes).empty())) return false;
    const bool is_fatal = finding.level == Level::fatal;
    use = std::max(use, is_fatal ? SuppressionUse::meets_fatal : SuppressionUse::used);
    return !is_fatal;
  }
};

class Suppressions {
 public:
  void add_comment(const IgnoreComment& comment, const Sources& sources, Report& faults) {
    if (comment.rules.empty() || comment.reason.empty()) {
      faults.add({.span = comment.span,
                  .message = comment.rules.empty()
                                 ? "this comment does not say which rule to ignore"
                                 : "this ignore comment gives no reason, so it has no effect",
                  .help = "write '# slurmtopo: ignore RULE because ...'"});
      return;
    }
    const bool is_whole_file =
        comment.scope.begin == 0 && comment.scope.end == sources[comment.span.file].content.size();
    for (const auto& [id, span] : comment.rules) {
      const Rule* rule = find_rule(id);
      if (rule == nullptr) {
        faults.add({.span = span,
                    .message = fmt::format("there is no rule {}", quote(id)),
                    .help = suggest_rule(id)});
        continue;
      }
      // The line break belongs to the line, but what begins after it does not.
      Span scope = comment.scope;
      if (sources.text(scope).ends_with('\n')) --scope.end;
      const Suppression suppression{.rule = rule, .span = span, .scope = scope};
      if (is_whole_file) {
        wide_.emplace(rule, suppression);
      } else {
        by_line_.emplace(Place(rule, scope.file, scope.begin), suppression);
      }
    }
  }

  void add_setting(const Ignored& ignored, const Cluster& cluster) {
    Suppression suppression{.rule = ignored.rule, .must_be_used = ignored.must_be_used};
    if (!ignored.nodes.empty()) {
      NodeSetUnion nodes;
      for (const std::string& name : ignored.nodes) {
        if (const auto node = cluster.names.find(name)) nodes.add(*node);
      }
      suppression.nodes = nodes.result();
    }
    wide_.emplace(ignored.rule, std::move(suppression));
  }

  [[nodiscard]] bool empty() const { return wide_.empty() && by_line_.empty(); }

  bool take(const Finding& finding) {
    // Of two YAML scopes that hold the place, the inner one begins later.
    const auto next = by_line_.upper_bound({finding.rule, finding.span.file, finding.span.begin});
    if (next != by_line_.begin()) {
      Suppression& nearest = std::prev(next)->second;
      if (nearest.rule == finding.rule && nearest.take(finding)) return true;
    }
    const auto [first, last] = wide_.equal_range(finding.rule);
    return std::any_of(first, last, [&finding](auto& entry) { return entry.second.take(finding); });
  }

  void report_unused(Report& report) const {
    for (const auto& [rule, suppression] : wide_) report_if_unused(suppression, report);
    for (const auto& [place, suppression] : by_line_) report_if_unused(suppression, report);
  }

 private:
  using Place = std::tuple<const Rule*, FileId, std::uint32_t>;

  static void report_if_unused(const Suppression& suppression, Report& report) {
    if (suppression.use == SuppressionUse::used || !suppression.must_be_used) return;
    const bool meets_fatal = suppression.use == SuppressionUse::meets_fatal;
    if (suppression.rule->varies_by_run && !meets_fatal) return;
    const std::string_view who = suppression.span.known() ? "this comment" : "slurmtopo.toml";
    report.add({.span = suppression.span,
                .message = fmt::format("{} ignores {}, {}", who, suppression.rule->id,
                                       meets_fatal ? "but a fatal finding cannot be ignored"
                                                   : "but there is no such finding to ignore"),
                .help = meets_fatal ? "fix the config, and remove the suppression"
                                    : "remove it, or move it to the line of the finding"});
  }

  std::multimap<const Rule*, Suppression> wide_;
  std::multimap<Place, Suppression> by_line_;
};

}  // namespace

void apply_suppressions(const Cluster& cluster, const Options& options,
                        std::vector<Finding>& findings) {
  Suppressions suppressions;
  Report faults(*find_rule("bad-suppression"), findings);
  for (FileId file = 0; file < cluster.sources.size(); ++file) {
    for (const IgnoreComment& comment : read_ignore_comments(cluster.sources, file)) {
      suppressions.add_comment(comment, cluster.sources, faults);
    }
  }
  for (const Ignored& rule : options.ignored) suppressions.add_setting(rule, cluster);
  if (suppressions.empty()) return;
  std::erase_if(findings, [&](const Finding& finding) { return suppressions.take(finding); });
  const bool every_rule_ran =
      cluster.slurm_conf && cluster.slurm_conf->is_complete && options.least == Level::note;
  if (!every_rule_ran) return;
  Report unused(*find_rule("unused-suppression"), findings);
  suppressions.report_unused(unused);
}

}  // namespace slurmtopo::lint
