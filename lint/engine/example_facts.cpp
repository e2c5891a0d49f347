#include "lint/engine/example_facts.hpp"

#include "parsers/hardware/hardware.hpp"

namespace slurmtopo::lint {

SiteFacts example_facts(const Example& example) {
  const bool is_matrix = example.other_name == "nvidia-smi-topo.txt";
  if (!is_matrix && example.other_name != "slurmd-C.txt") return {};
  auto hardware = std::make_shared<Hardware>();
  const auto read = is_matrix ? read_gpu_matrices : read_slurmd_reports;
  read({std::string(example.other_name), example.other}, Release(known_releases.back()), *hardware);
  return {.hardware = std::move(hardware)};
}

}  // namespace slurmtopo::lint
