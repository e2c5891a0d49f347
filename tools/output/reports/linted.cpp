#include "tools/output/reports/linted.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <map>

#include "model/base/text.hpp"
#include "model/jobs/unsearched_partitions.hpp"
#include "parsers/host/this_host.hpp"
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

namespace {

std::string unchecked_in_slurm_conf(const Cluster* cluster, const StandIn& stand_in) {
  if (!cluster->slurm_conf) {
    if (!cluster->topology_conf && !cluster->topology_yaml && !cluster->gres_conf &&
        !cluster->cgroup_conf)
      return "whether it matches slurm.conf";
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

/// A clause for each reason.
void add_unchecked_files(std::span<const UncheckedFile> files, std::vector<std::string>& clauses) {
  constexpr std::size_t most_names = 12;
  constexpr std::array<std::string_view, 4> forms{
      "the code in {}", "{}, which this user cannot read", "{}, which cannot be read from here",
      "{}, which slurmtopo does not read with this config"};
  std::map<UncheckedFile::Reason, std::vector<std::string>> by_reason;
  for (const UncheckedFile& file : files) by_reason[file.reason].push_back(printable(file.name));
  for (auto& [reason, names] : by_reason) {
    if (const std::size_t count = names.size(); count > most_names) {
      names.resize(most_names);
      names.push_back(fmt::format("and {} more", count - most_names));
    }
    const std::string list = fmt::to_string(fmt::join(names, ", "));
    clauses.push_back(fmt::format(fmt::runtime(forms.at(static_cast<std::size_t>(reason))), list));
  }
}

void add_unchecked_host(const Cluster& cluster, std::vector<std::string>& clauses) {
  const auto& host = cluster.derived<ThisHost>();
  if (host.view == nullptr) return;
  if (host.daemons.empty()) {
    clauses.push_back(fmt::format("this host, {}, which the config does not name (see --host)",
                                  printable(host.name)));
  } else if (cluster.setting("PluginDir") == nullptr &&
             !host.view->plugin_directory(cluster.release)) {
    clauses.emplace_back("which plugins are installed, since no Slurm of this release was found");
  }
}

}  // namespace

std::string Linted::unchecked() const {
  if (!gaps.empty()) return std::string(gaps);
  std::vector<std::string> clauses{unchecked_in_slurm_conf(cluster, stand_in)};
  std::erase(clauses, "");
  if (const auto& unsearched = cluster->derived<UnsearchedPartitions>(); !unsearched.empty())
    clauses.push_back(unsearched.describe());
  add_unchecked_files(unchecked_files, clauses);
  add_unchecked_host(*cluster, clauses);
  return fmt::to_string(fmt::join(clauses, "; "));
}

std::string Linted::daemons_checked() const {
  const auto& host = cluster->derived<ThisHost>();
  std::string text;
  for (const Daemon& daemon : host.daemons) {
    if (!text.empty()) text += &daemon == &host.daemons.back() ? " and " : ", ";
    text += to_string(daemon);
    if (daemon == Daemon::slurmd && host.node)
      text += fmt::format(" (as {})", printable(cluster->names[*host.node]));
  }
  return text;
}

std::string Linted::circumstances() const {
  const Release& release = cluster->release;
  std::string text =
      fmt::format("Checked against Slurm {} ({}).", release.name(), release.reason());
  if (const std::string daemons = daemons_checked(); !daemons.empty())
    text += fmt::format("\nChecked this host for {}.", daemons);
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
