#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "lint/rules/gpu/shared/gres_checks.hpp"

namespace slurmtopo::lint::gpu_pairs {
namespace {

/// From the capture, else from `Links=`.
std::vector<std::span<const int>> links_by_gpu(const GresSetup& setup) {
  std::vector<std::span<const int>> rows;
  if (setup.matrix != nullptr) {
    for (const auto& gpu : setup.matrix->facts.gpus) rows.emplace_back(gpu.links);
  } else {
    for (const auto& part : setup.supply("gpu")->used) rows.emplace_back(part.line->links);
  }
  return rows;
}

void check_setup(const Cluster& /*cluster*/, const GresSetup& setup, FoldingReport& report) {
  if (setup.gpus() <= 2) return;
  const auto is_linked = [](int links) { return links > 0; };
  const auto rows = links_by_gpu(setup);
  std::vector<std::string> pairs;
  for (std::size_t gpu = 0; gpu < rows.size(); ++gpu) {
    if (rows[gpu].size() != rows.size() || std::ranges::count_if(rows[gpu], is_linked) > 1) return;
    const auto peer =
        static_cast<std::size_t>(std::ranges::find_if(rows[gpu], is_linked) - rows[gpu].begin());
    if (peer > gpu && peer < rows.size()) pairs.push_back(fmt::format("{}+{}", gpu, peer));
  }
  if (pairs.empty() || rows.size() <= 2) return;
  report.add(
      setup.nodes,
      {.span = span_of(setup, setup.supply("gpu")->wanted.front()),
       .message = fmt::format("the GPUs are linked only in pairs ({})", fmt::join(pairs, ", ")),
       .effect = "Slurm prefers a linked pair for a job with two GPUs, but cannot promise one",
       .help = "tell users that a job which needs the link must take the whole node, or check its "
               "GPUs"});
}

void check(const Cluster& cluster, Report& report) {
  check_loaded_setups(cluster, report, check_setup);
}

}  // namespace

extern constinit const Rule rule{
    .id = "gpu-pairs",
    .level = Level::note,
    .summary = "The GPUs of a node are linked only in pairs.",
    .why =
        "Links is a preference. When no pair is free, a job that asks for two GPUs gets two that "
        "are not linked, and no option makes it wait for a pair.",
    .bad = {.slurm_conf = "GresTypes=gpu\n"
                          "NodeName=n[1-2] Sockets=2 CoresPerSocket=8 Gres=gpu:a100:4\n"
                          "PartitionName=gpu Nodes=ALL Default=YES\n",
            .gres_conf = "Name=gpu Type=a100 File=/dev/nvidia0 Links=-1,12,0,0\n"
                         "Name=gpu Type=a100 File=/dev/nvidia1 Links=12,-1,0,0\n"
                         "Name=gpu Type=a100 File=/dev/nvidia2 Links=0,0,-1,12\n"
                         "Name=gpu Type=a100 File=/dev/nvidia3 Links=0,0,12,-1\n"},
    .good = {.gres_conf = "Name=gpu Type=a100 File=/dev/nvidia0 Links=-1,4,4,4\n"
                          "Name=gpu Type=a100 File=/dev/nvidia1 Links=4,-1,4,4\n"
                          "Name=gpu Type=a100 File=/dev/nvidia2 Links=4,4,-1,4\n"
                          "Name=gpu Type=a100 File=/dev/nvidia3 Links=4,4,4,-1\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::gpu_pairs
