#include "tools/output/reports/formats.hpp"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "lint/engine/rule.hpp"
#include "tools/output/json_text.hpp"

namespace slurmtopo::lint {
namespace {

/// SARIF has no level above error.
std::string_view sarif_level(Level level) { return to_string(std::min(level, Level::error)); }

/// In a SARIF message "{0}" is a placeholder, and "[text](target)" a link.
Json sarif_message(std::string_view text) {
  std::string literal;
  literal.reserve(text.size());
  for (const char c : text) {
    if (c == '{' || c == '}') literal += c;
    if (c == '(' && literal.ends_with(']')) literal += ' ';
    literal += c;
  }
  Json message;
  message["text"] = std::move(literal);
  return message;
}

std::string sarif_uri(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    if (is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'z') ||
        std::string_view("-._~/").find(c) != std::string_view::npos) {
      uri += c;
    } else {
      uri += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return uri;
}

Json sarif_location(const Place& place) {
  Json location = json_object(3);
  Json& physical = location["physicalLocation"] = json_object(2);
  physical["artifactLocation"]["uri"] = sarif_uri(place.file);
  Json& region = physical["region"] = json_object(4);
  region["startLine"] = place.begin.line;
  region["startColumn"] = place.begin.column;
  region["endLine"] = place.end.line;
  region["endColumn"] = place.end.column;
  return location;
}

Json sarif_rule(const Rule& rule) {
  return {{"id", rule.id},
          {"shortDescription", sarif_message(rule.summary)},
          {"fullDescription", sarif_message(rule.why)},
          {"help", sarif_message(fmt::format("Run: slurmtopo explain {}", rule.id))},
          {"defaultConfiguration", {{"level", sarif_level(rule.level)}}}};
}

Json sarif_result(const Linted& linted, const Finding& finding, std::size_t rule_index) {
  Json result = json_object(7);
  result["ruleId"] = finding.rule->id;
  result["ruleIndex"] = rule_index;
  result["level"] = sarif_level(finding.level);
  result["message"] = sarif_message(full_text(finding, *linted.cluster));
  result["locations"].push_back(sarif_location(linted.place_of(finding.span)));
  for (const Related& related : finding.related) {
    Json location = sarif_location(linted.place_of(related.span));
    location["id"] = result["relatedLocations"].size();
    location["message"] = sarif_message(related.label);
    result["relatedLocations"].push_back(std::move(location));
  }
  result["properties"]["level"] = to_string(finding.level);
  return result;
}

}  // namespace

std::string sarif_report(std::span<const Linted> configs) {
  Json rules = Json::array();
  Json results = Json::array();
  Json notes = Json::array();
  std::map<const Rule*, std::size_t> index_of;
  for (const Linted& linted : configs) {
    for (const Finding& finding : linted.findings) {
      const auto [index, is_new] = index_of.try_emplace(finding.rule, rules.size());
      if (is_new) rules.push_back(sarif_rule(*finding.rule));
      results.push_back(sarif_result(linted, finding, index->second));
    }
    notes.push_back(
        {{"level", "note"},
         {"message", sarif_message(printable(linted.name()) + ": " + linted.circumstances())}});
  }
  Json log{{"$schema",
            "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
            "sarif-schema-2.1.0.json"},
           {"version", "2.1.0"}};
  Json& run = log["runs"].emplace_back(json_object(4));
  run["tool"]["driver"] = {
      {"name", "slurmtopo"}, {"version", SLURMTOPO_VERSION}, {"rules", std::move(rules)}};
  run["invocations"].push_back(
      {{"executionSuccessful", true}, {"toolExecutionNotifications", std::move(notes)}});
  run["columnKind"] = "unicodeCodePoints";
  run["results"] = std::move(results);
  return json_text(log);
}

}  // namespace slurmtopo::lint
