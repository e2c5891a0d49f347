#include <fmt/format.h>

#include <array>

#include "lint/engine/rule.hpp"

namespace slurmtopo::lint::unrendered_template {
namespace {

struct Tag {
  std::string_view open;
  std::string_view close;
  std::string_view language;
};

constexpr std::array<Tag, 4> tags{
    {{"{{", "}}", "Jinja"}, {"{%", "%}", "Jinja"}, {"{#", "#}", "Jinja"}, {"<%", "%>", "ERB"}}};

/// The first such tag outside a comment, where "# {{ ansible_managed }}" would be harmless.
Span find_tag(const Sources& sources, FileId file, const Tag& tag) {
  const std::string_view content = sources[file].content;
  for (std::size_t at = 0; (at = content.find(tag.open, at)) != std::string_view::npos;) {
    const auto begin = static_cast<std::uint32_t>(at);
    const Span line = sources.line_at(file, begin);
    if (sources.text({file, line.begin, begin}).find('#') == std::string_view::npos) {
      const std::size_t close = content.find(tag.close, at);
      if (close == std::string_view::npos) break;
      return {file, begin, static_cast<std::uint32_t>(close + tag.close.size())};
    }
    at = line.end;
  }
  return {};
}

void check(const Cluster& cluster, Report& report) {
  for (FileId file = 0; file < cluster.sources.size(); ++file) {
    Located<std::string_view> first;
    for (const Tag& tag : tags) {
      const Span span = find_tag(cluster.sources, file, tag);
      if (span < first.span) first = {tag.language, span};
    }
    if (!first.span.known()) continue;
    report.add({.span = first.span,
                .message = fmt::format("this file is an unrendered {} template", first.value),
                .given_level = Level::error,
                .help = "render it and lint the result; until then nothing else can be checked"});
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "unrendered-template",
    .level = Level::fatal,
    .summary = "A file still holds Jinja or ERB tags.",
    .why =
        "Slurm reads the tags as they stand, and most of them stop the controller. This finding "
        "replaces all others, which would say nothing about the rendered config.",
    .bad = {.slurm_conf = "NodeName=n[01-{{ node_count }}]\n"
                          "PartitionName=all Nodes=ALL Default=YES\n"},
    .good = {.slurm_conf = "NodeName=n[01-04]\n"
                           "PartitionName=all Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::unrendered_template
