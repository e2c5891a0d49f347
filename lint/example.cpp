#include "lint/example.hpp"

namespace slurmtopo::lint {

Overlay example_files(const Example& example) {
  Overlay files;
  const auto add = [&files](std::string_view name, std::string_view content) {
    if (!content.empty()) files.write(name, std::string(content));
  };
  if (!example.slurm_conf.empty()) {
    add("slurm.conf",
        "ClusterName=example\nSlurmctldHost=head\n" + std::string(example.slurm_conf));
  }
  add("topology.conf", example.topology_conf);
  add("topology.yaml", example.topology_yaml);
  add("gres.conf", example.gres_conf);
  add("cgroup.conf", example.cgroup_conf);
  add(example.other_name, example.other);
  return files;
}

}  // namespace slurmtopo::lint
