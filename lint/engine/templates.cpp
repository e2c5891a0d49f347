#include "lint/engine/templates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "lint/engine/rule.hpp"
#include "model/schema/key_table.hpp"
#include "parsers/conf/cluster_reader.hpp"
#include "parsers/conf/template_tags.hpp"

namespace slurmtopo::lint {
namespace {

/// Each of these judges one field by itself.
bool needs_no_other_line(const Finding& finding) {
  return has_word(
      "bad-hostlist,bad-suppression,bad-value,file-value,invisible-character,mangled-hostlist,"
      "removed-option,syntax,unknown-key,unknown-plugin",
      finding.rule->id);
}

bool starts_within(std::span<const Span> spans, Span part) {
  const auto next = std::ranges::upper_bound(spans, part.begin, {}, &Span::end);
  return next != spans.end() && next->begin <= part.begin;
}

/// The rules judge the last line of a key. Where another branch may hold instead, this blanks that
/// line, so that the next pass judges the one before it.
bool uncover_other_branches(const Cluster& cluster, LiteralParts& parts) {
  if (!cluster.slurm_conf) return false;
  bool has_changed = false;
  for (const Record& record : cluster.slurm_conf->records) {
    const Field* last = cluster.setting(record.head().key);
    if (last == nullptr || last == &record.head() || section_after(Section::global, last->key) ||
        !starts_within(parts.optional_lines, last->span)) {
      continue;
    }
    const Span line = last->whole_span(cluster.sources);
    std::fill(parts.text.begin() + line.begin, parts.text.begin() + line.end, ' ');
    has_changed = true;
  }
  return has_changed;
}

/// Without these, the lines that such a tag swallows would pass for checked.
std::vector<Finding> unclosed_tags(std::string_view text) {
  std::vector<Finding> findings;
  Report report(*find_rule("syntax"), findings);
  for (const TemplateTag& tag : find_template_tags(text)) {
    if (!tag.is_unclosed) continue;
    const std::string_view opener = text.substr(tag.span.begin, 2);
    report.add({.span = {0, tag.span.begin, tag.span.begin + 2},
                .message = fmt::format("the tag that starts with {} is not closed", quote(opener)),
                .given_level = tag.is_commented_out ? Level::warning : Level::error,
                .effect = "the template cannot be rendered, and the lines after it are not checked",
                .help = "add the end of the tag"});
  }
  return findings;
}

}  // namespace

LintedTemplate lint_template(std::string_view text, std::string_view name, const Release& release,
                             const SiteFacts& site, const Options& options) {
  constexpr int most_branches = 16;
  const ConfigFile* file = find_config_file(name);
  if (file == nullptr || !file->section) {
    return {.not_checked = "the whole file, because it is a template of " + std::string(name)};
  }
  LiteralParts parts = literal_parts(text, *file->section);
  std::map<std::pair<Span, std::string_view>, Finding> found;
  bool has_more = true;
  for (int pass = 0; pass < most_branches && has_more; ++pass) {
    Overlay files;
    files.write(name, parts.text);
    const auto cluster = read_cluster(files, {.directory = "."}, release, site);
    read_slurmdbd_conf(*cluster, files);
    for (Finding& finding : run_rules(*cluster, options)) {
      if (!needs_no_other_line(finding) || starts_within(parts.unknown_values, finding.span))
        continue;
      finding.nodes = {};
      finding.fix.reset();
      found.try_emplace({finding.span, finding.rule->id}, std::move(finding));
    }
    has_more = uncover_other_branches(*cluster, parts);
  }
  LintedTemplate linted{.findings = unclosed_tags(text),
                        .not_checked = "the values that the template's tags fill in"};
  if (parts.asks_for_version)
    linted.not_checked += ", lines inside a condition that tests a version";
  if (has_more) linted.not_checked += ", a key's values in more than 16 branches";
  linted.not_checked += ", and how its lines and the other files fit together";
  for (auto& [place, finding] : found) linted.findings.push_back(std::move(finding));
  std::ranges::stable_sort(linted.findings, {}, &Finding::span);
  return linted;
}

}  // namespace slurmtopo::lint
