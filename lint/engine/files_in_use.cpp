#include "lint/engine/passes.hpp"

#include <algorithm>

namespace slurmtopo::lint {
namespace {

enum class FileUse : std::uint8_t { controller, only_nodes, nobody };

struct FileUses {
  explicit FileUses(const Cluster& cluster) : of_file(cluster.sources.size(), FileUse::controller) {
    const TopologyFile* loaded = cluster.loaded_topology_file();
    if (cluster.topology_conf && loaded != &*cluster.topology_conf) {
      mark(cluster.topology_lines, FileUse::nobody);
    }
    if (cluster.topology_yaml && loaded != &*cluster.topology_yaml) {
      of_file[cluster.topology_yaml->file] = FileUse::nobody;
    }
    const bool has_cloud_node = std::ranges::any_of(
        cluster.node_kinds, [](const NodeKind& kind) { return kind.state == NodeState::cloud; });
    const bool is_whole = cluster.slurm_conf && cluster.slurm_conf->is_complete;
    if (is_whole && cluster.setting_value("GresTypes").empty()) {
      mark(cluster.gres_conf, FileUse::nobody);
    } else if (!has_cloud_node) {
      mark(cluster.gres_conf, FileUse::only_nodes);
    }
  }

  void mark(const std::optional<ConfFile>& conf, FileUse use) {
    if (!conf) return;
    of_file[conf->file] = use;
    for (const Include& include : conf->includes) {
      if (include.file != no_file) of_file[include.file] = use;
    }
  }

  std::vector<FileUse> of_file;
};

}  // namespace

void fit_to_file_use(const Cluster& cluster, Finding& finding) {
  if (finding.level != Level::fatal || !finding.span.known()) return;
  switch (cluster.derived<FileUses>().of_file[finding.span.file]) {
    case FileUse::controller: break;
    case FileUse::only_nodes:
      finding.level = Level::error;
      finding.effect = "slurmd will not start";
      break;
    case FileUse::nobody:
      finding.level = Level::warning;
      finding.effect = "this file is not read; if it were, slurmctld would not start";
      break;
  }
}

}  // namespace slurmtopo::lint
