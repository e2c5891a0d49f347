#include "lint/reports/json.hpp"

#include <nlohmann/json.hpp>

#include "lint/rule.hpp"
#include "parsers/fold.hpp"
#include "parsers/json_text.hpp"

namespace slurmtopo::lint {

std::string json_report(const Cluster& cluster, std::span<const Finding> findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    const Span span = finding.span;
    const Position at = span.known() ? cluster.sources.position(span.file, span.begin) : Position{};
    Json item{
        {"rule", finding.rule->id},
        {"level", to_string(finding.level)},
        {"message", finding.message},
        {"file", (span.known() ? cluster.sources[span.file].path : cluster.directory).native()},
        {"line", at.line},
        {"column", at.column}};
    if (!finding.nodes.empty()) item["nodes"] = fold(finding.nodes, cluster);
    if (!finding.effect.empty()) item["effect"] = finding.effect;
    if (!finding.help.empty()) item["help"] = finding.help;
    list.push_back(std::move(item));
  }
  return json_text({{"slurm_version", cluster.release.name()}, {"findings", std::move(list)}});
}

}  // namespace slurmtopo::lint
