#include "parsers/edit/proposal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "model/cluster/values.hpp"
#include "model/releases/topology.hpp"
#include "parsers/conf/cluster_reader.hpp"
#include "parsers/conf/config_files.hpp"
#include "parsers/conf/lines.hpp"
#include "parsers/conf/named_files.hpp"
#include "parsers/edit/line_edits.hpp"

namespace slurmtopo::plan {
namespace {

namespace fs = std::filesystem;

/// The plugin that `content` needs, unless the deployed one reads it.
std::optional<TopologyKind> plugin_needed(const Cluster& deployed, const std::string& content) {
  Overlay alone;
  alone.write(file_name(TopologyFormat::conf), content);
  const auto cluster = read_cluster(alone, {.directory = "."}, deployed.release);
  const auto topologies = cluster->loaded_topologies();
  if (topologies.empty() ||
      std::ranges::find(topologies, deployed.plugin_kind(), &Topology::kind) != topologies.end()) {
    return std::nullopt;
  }
  return topologies.front()->kind;
}

void propose_plugin(Proposal& proposal, const Cluster& deployed, FileId slurm_conf,
                    TopologyKind kind) {
  const std::string value = fmt::format("topology/{}", to_string(kind));
  if (const Field* field = deployed.setting("TopologyPlugin")) {
    const SourceFile& file = deployed.sources[field->span.file];
    propose_file(proposal, file.path, apply_edits(file.content, {{field->span, value}}));
    return;
  }
  const std::string_view line_break = deployed.sources.line_break(slurm_conf);
  std::string content = deployed.sources[slurm_conf].content;
  if (!content.empty() && !content.ends_with('\n')) content += line_break;
  if (!content.empty() && ends_in_continuation(content)) content += line_break;
  content += fmt::format("TopologyPlugin={}{}", value, line_break);
  propose_file(proposal, deployed.sources[slurm_conf].path, std::move(content));
}

/// What a first topology.yaml hides would otherwise stay, and mislead.
void propose_conversion(Proposal& proposal, const Cluster& deployed) {
  std::map<FileId, std::vector<Edit>> edits;
  for (const Record* line : lines_with(deployed, "TopologyPlugin")) {
    if (line->fields.size() == 1)
      remove_lines(deployed.sources, whole_span_of(*line, deployed.sources),
                   edits[line->span.file]);
  }
  for (auto& [file, own] : edits) {
    const SourceFile& source = deployed.sources[file];
    propose_file(proposal, source.path, apply_edits(source.content, std::move(own)));
  }
  propose_file(proposal, deployed.directory / file_name(TopologyFormat::conf), std::nullopt);
}

Error hidden_by_yaml(const fs::path& directory) {
  return Error(
      fmt::format("{} would hide this topology.conf",
                  quote((directory / file_name(TopologyFormat::yaml)).lexically_normal().native())),
      "give the topology as YAML (slurmtopo gen --format yaml converts it), or remove "
      "topology.yaml first");
}

/// For each file of the cluster, whether an Include names it by an absolute path.
std::vector<bool> absolutely_included(const Cluster& cluster) {
  std::vector<bool> is_absolute(cluster.sources.size());
  for (const ConfFile* conf : cluster.conf_files()) {
    for (const Include& include : conf->includes) {
      if (include.file != no_file && include.path.value.starts_with('/'))
        is_absolute[include.file] = true;
    }
  }
  return is_absolute;
}

void propose_read_files(Proposal& proposal, const Cluster& deployed, const Cluster& staged) {
  const std::vector<bool> is_absolute = absolutely_included(staged);
  // slurm.conf was read first, and a file before its Includes.
  for (FileId file = staged.sources.size(); file-- > 0;) {
    const SourceFile& source = staged.sources[file];
    const auto inner = file == staged.slurm_conf->file ? fs::path(deployed.slurm_conf_name)
                                                       : name_below(staged.directory, source.path);
    const bool is_outside = !inner;
    const fs::path name =
        inner ? *inner
              : path_from(proposal.files.real_path(staged.directory),
                          proposal.files.real_path(source.path.parent_path() / ".") /
                              source.path.filename());
    if (is_outside && is_absolute[file]) continue;
    const std::size_t changes = proposal.changes.size();
    propose_file(proposal, proposal.files.normal_path(deployed.directory / name), source.content);
    if (is_outside && proposal.changes.size() > changes) {
      proposal.obstacle = Error(
          fmt::format("{} differs, but is outside the config directory", quote(name.native())),
          "move the file into the directory, or deploy it first");
    }
  }
}

/// One that is not staged stays as it is.
void propose_named_files(Proposal& proposal, const Files& files, const Cluster& deployed,
                         const Cluster& staged) {
  for (const fs::path& name : named_files(files, staged)) {
    if (files.read(staged.directory / name).status == FileContent::Status::special) continue;
    if (auto content = read_if_present(files, staged.directory / name))
      propose_file(proposal, deployed.directory / name, std::move(content));
  }
}

/// Without a slurm.conf only the topology is taken, so an edit to any other file would be lost.
void refuse_other_edits(const Files& files, const Cluster& deployed, const Cluster& staged) {
  for (const ConfigFile& file : config_files) {
    if (file.role == ConfigFile::Role::database || is_topology_name(file.name)) continue;
    const auto content = read_if_present(files, staged.directory / file.name);
    if (!content || content == read_if_present(files, deployed.directory / file.name)) continue;
    throw Error(fmt::format("{} holds a changed {}, but no slurm.conf",
                            quote(staged.directory.native()), file.name),
                "copy the rest of the config into it, or name only the topology file");
  }
}

Proposal propose_staged_topology(const Files& files, const Cluster& deployed,
                                 const Cluster& staged) {
  const TopologyFile* file = staged.loaded_topology_file();
  if (file == nullptr) {
    throw Error(fmt::format("{} holds neither a slurm.conf nor a topology file that Slurm {} reads",
                            quote(staged.directory.native()), staged.release.name()),
                "name a config directory or a topology file");
  }
  refuse_other_edits(files, deployed, staged);
  const SourceFile& source = staged.sources[file->file];
  return propose_topology(files, deployed,
                          recognise_topology(source.content, quote(source.path.native())));
}

}  // namespace

Error empty_input(std::string_view origin) {
  return Error(fmt::format("{} is empty", origin),
               "if it comes from a pipe, the command before it failed: see its message");
}

ProposedTopology recognise_topology(std::string content, std::string_view origin) {
  const std::string_view name = guess_file_name(content);
  if (name.empty()) throw empty_input(origin);
  for (const auto format : {TopologyFormat::conf, TopologyFormat::yaml}) {
    if (name == file_name(format)) return {format, std::move(content)};
  }
  throw Error(fmt::format("{} is not a topology file", origin),
              "give a topology.conf, a topology.yaml or a patch; for any other file, give its "
              "whole config directory");
}

void propose_file(Proposal& proposal, const fs::path& path, std::optional<std::string> after) {
  std::optional<std::string> before = read_if_present(proposal.files, path);
  if (before == after) return;
  if (proposal.files.changes().contains(path.lexically_normal())) {
    const auto earlier =
        std::ranges::find(proposal.changes, path.lexically_normal(), &FileChange::path);
    if (earlier != proposal.changes.end()) {
      before = std::move(earlier->before);
      proposal.changes.erase(earlier);
    }
  }
  if (after) {
    proposal.files.write(path, *after);
  } else {
    proposal.files.remove(path);
  }
  if (before != after)
    proposal.changes.push_back({path.lexically_normal(), std::move(before), std::move(after)});
}

Proposal propose_topology(const Files& files, const Cluster& deployed, ProposedTopology topology) {
  Proposal proposal{.files = Overlay(&files)};
  const bool is_yaml = topology.format == TopologyFormat::yaml;
  const auto plugin =
      is_yaml || !deployed.slurm_conf ? std::nullopt : plugin_needed(deployed, topology.content);
  propose_file(proposal, deployed.directory / file_name(topology.format),
               std::move(topology.content));
  if (plugin && deployed.slurm_conf) {
    propose_plugin(proposal, deployed, deployed.slurm_conf->file, *plugin);
  }
  if (is_yaml && !deployed.release.has(behaviour::topology_yaml)) {
    proposal.obstacle =
        Error(fmt::format("Slurm {} does not read topology.yaml", deployed.release.name()),
              "give a topology.conf (slurmtopo gen --format conf converts it)");
  } else if (is_yaml && !deployed.topology_yaml && deployed.slurm_conf) {
    propose_conversion(proposal, deployed);
  } else if (!is_yaml && deployed.loads_topology_yaml()) {
    proposal.obstacle = hidden_by_yaml(deployed.directory);
    propose_file(proposal, deployed.directory / file_name(TopologyFormat::yaml), std::nullopt);
  }
  return proposal;
}

Proposal propose_directory(const Files& files, const Cluster& deployed, const Cluster& staged) {
  if (!staged.slurm_conf) return propose_staged_topology(files, deployed, staged);
  Proposal proposal{.files = Overlay(&files)};
  propose_named_files(proposal, files, deployed, staged);
  for (const std::string_view name : companion_files) {
    if (auto content = read_if_present(files, staged.directory / name)) {
      propose_file(proposal, deployed.directory / name, std::move(content));
    }
  }
  propose_read_files(proposal, deployed, staged);
  for (const std::string_view name : main_files) {
    if (name != "slurm.conf" && !read_if_present(files, staged.directory / name)) {
      propose_file(proposal, deployed.directory / name, std::nullopt);
    }
  }
  const fs::path conf = (deployed.directory / file_name(TopologyFormat::conf)).lexically_normal();
  if (staged.topology_conf && staged.topology_yaml && proposal.files.changes().contains(conf) &&
      deployed.release.has(behaviour::topology_yaml)) {
    proposal.obstacle = hidden_by_yaml(staged.directory);
  }
  return proposal;
}

}  // namespace slurmtopo::plan
