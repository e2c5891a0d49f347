#include "tools/output/reports/linted.hpp"

#include <fmt/format.h>

#include "parsers/hostlist/fold.hpp"

namespace slurmtopo::lint {

const std::string& Linted::name() const {
  return (stand_in.name.empty() ? cluster->directory : stand_in.name).native();
}

Place Linted::place_of(Span span) const {
  const Sources& sources = cluster->sources;
  if (sources.size() == 0) return {.file = name()};
  if (!span.known()) span = {.file = 0};
  const std::string& path = sources[span.file].path.native();
  return {path == stand_in.read_as.native() ? stand_in.name.native() : path,
          sources.position(span.file, span.begin), sources.position(span.file, span.end)};
}

std::string Linted::unchecked() const {
  if (!gaps.empty()) return std::string(gaps);
  if (!cluster->slurm_conf) {
    return cluster->topology_conf || cluster->topology_yaml
               ? "TopologyPlugin, unknown and uncovered nodes, partitions, job sizes and weights, "
                 "which need slurm.conf"
               : "nodes, plugins and GRES counts, which need slurm.conf";
  }
  if (cluster->slurm_conf->is_complete) return {};
  if (!stand_in.name.empty() && stand_in.read_as.filename() == "slurm.conf") {
    return fmt::format(
        "missing keys{}, and the topology, gres and cgroup files, which need the "
        "whole directory",
        cluster->knows_all_nodes ? "" : " and nodes");
  }
  return "missing keys and nodes, because an Include could not be read";
}

std::string Linted::circumstances() const {
  const Release& release = cluster->release;
  std::string text = fmt::format("Judged by Slurm {} ({}).", release.name(), release.reason());
  if (const std::string left = unchecked(); !left.empty()) text += "\nNot checked: " + left + ".";
  return text;
}

std::string unsaid_nodes(const Finding& finding, const Cluster& cluster) {
  if (finding.nodes.empty()) return {};
  std::string nodes = fold_briefly(finding.nodes, cluster);
  for (const std::string* text : {&finding.message, &finding.effect}) {
    if (text->find(nodes) != std::string::npos) return {};
  }
  return nodes;
}

std::string full_text(const Finding& finding, const Cluster& cluster) {
  std::string text = finding.message;
  if (const std::string nodes = unsaid_nodes(finding, cluster); !nodes.empty())
    text += "\nnodes: " + nodes;
  if (!finding.effect.empty()) {
    text += fmt::format("\nSlurm {}: {}", cluster.release.name(), finding.effect);
  }
  if (!finding.help.empty()) text += "\nhelp: " + finding.help;
  return text;
}

}  // namespace slurmtopo::lint
