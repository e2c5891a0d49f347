#include <fmt/format.h>

#include "lint/engine/rule.hpp"
#include "lint/rules/topology/shared/topologies.hpp"
#include "model/releases/topology.hpp"

namespace slurmtopo::lint::missing_topology_file {
namespace {

void check(const Cluster& cluster, Report& report) {
  const TopologyKind kind = cluster.plugin_kind();
  // The model takes this old plugin for flat, but it too reads topology.conf.
  const bool is_hypercube = cluster.setting_value("TopologyPlugin") == "topology/hypercube" &&
                            cluster.release.has(behaviour::hypercube_plugin);
  if ((kind == TopologyKind::flat && !is_hypercube) || !cluster.slurm_conf->is_complete) return;
  const bool needs_yaml = kind == TopologyKind::torus3d;
  if ((cluster.topology_conf && !needs_yaml) || cluster.loads_topology_yaml() ||
      (!is_hypercube && !has_topology_plugin(cluster.release, kind))) {
    return;
  }
  report.add({
      .span = cluster.setting("TopologyPlugin")->span,
      .message = fmt::format("topology/{} needs a {}, and there is none",
                             is_hypercube ? "hypercube" : to_string(kind),
                             file_name(needs_yaml ? TopologyFormat::yaml : TopologyFormat::conf)),
      .help = cluster.topology_yaml
                  ? "this release does not read topology.yaml: convert it with 'slurmtopo gen'"
                  : "write the file, or remove TopologyPlugin",
  });
}

}  // namespace

extern constinit const Rule rule{
    .id = "missing-topology-file",
    .level = Level::fatal,
    .summary = "TopologyPlugin needs a topology file that is not there.",
    .why =
        "The controller waits a minute for the file and then exits. topology/torus3d can only be "
        "set up in topology.yaml.",
    .bad = {.slurm_conf = "TopologyPlugin=topology/block\n"
                          "NodeName=n[01-08]\n"
                          "PartitionName=gpu Nodes=ALL Default=YES\n"},
    .good = {.topology_conf = "BlockName=rack1 Nodes=n[01-04]\n"
                              "BlockName=rack2 Nodes=n[05-08]\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::missing_topology_file
