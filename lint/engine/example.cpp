#include "lint/engine/example.hpp"
#include "parsers/hardware/hardware.hpp"

namespace slurmtopo::lint {

Example good_example(const Rule& rule) {
  Example whole = rule.bad;
  for (const auto part :
       {&Example::slurm_conf, &Example::topology_conf, &Example::topology_yaml, &Example::gres_conf,
        &Example::cgroup_conf, &Example::other_name, &Example::other}) {
    if (!(rule.good.*part).empty()) whole.*part = rule.good.*part == removed ? "" : rule.good.*part;
  }
  return whole;
}

std::vector<ExampleFile> example_parts(const Example& example) {
  std::vector<ExampleFile> parts{
      {"slurm.conf", example.slurm_conf},       {"topology.conf", example.topology_conf},
      {"topology.yaml", example.topology_yaml}, {"gres.conf", example.gres_conf},
      {"cgroup.conf", example.cgroup_conf},     {example.other_name, example.other}};
  std::erase_if(parts, [](const ExampleFile& part) { return part.content.empty(); });
  return parts;
}

Overlay example_files(const Example& example) {
  Overlay files;
  for (const auto& [name, content] : example_parts(example)) {
    std::string head = name == "slurm.conf" ? "ClusterName=example\nSlurmctldHost=head\n" : "";
    files.write(name, head.append(content));
  }
  return files;
}

SiteFacts example_facts(const Example& example) {
  const bool is_matrix = example.other_name == "nvidia-smi-topo.txt";
  if (!is_matrix && example.other_name != "slurmd-C.txt") return {};
  auto hardware = std::make_shared<Hardware>();
  const auto read = is_matrix ? read_gpu_matrices : read_slurmd_reports;
  read({std::string(example.other_name), example.other}, Release(known_releases.back()), *hardware);
  return {.hardware = std::move(hardware)};
}

}  // namespace slurmtopo::lint
