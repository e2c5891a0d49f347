#include <fmt/format.h>

#include "lint/rules/gpu/shared/gpu_sockets.hpp"
#include "lint/rules/gpu/shared/gres_checks.hpp"
#include "model/releases/gres.hpp"

namespace slurmtopo::lint::gpu_socket {
namespace {

void check_setup(const Cluster& cluster, const GresSetup& setup, FoldingReport& report) {
  if (setup.gpus() == 0) return;
  auto misfit = socket_misfit(setup, cluster.release);
  if (!misfit) return;
  const bool is_part = misfit->fit == SocketFit::part_of_socket;
  const bool is_refused = setup.detector != nullptr &&
                          cluster.release.has(is_part ? behaviour::gres_cores_fill_sockets
                                                      : behaviour::gres_cores_on_one_socket);
  report.add(
      setup.nodes,
      {.span = span_of(setup, setup.supply("gpu")->wanted.front()),
       .message = std::move(misfit->message),
       .given_level = is_refused ? Level::error : Level::note,
       .effect = is_refused ? fmt::format("AutoDetect reports these cores, and {}", node_is_invalid)
                            : "Slurm places jobs by socket, so they may get other cores",
       .help = std::move(misfit->help)});
}

void check(const Cluster& cluster, Report& report) {
  if (cluster.site.hardware) check_loaded_setups(cluster, report, check_setup);
}

}  // namespace

extern constinit const Rule rule{
    .id = "gpu-socket",
    .level = Level::error,
    .summary = "The GPUs of a node sit on part of a socket.",
    .why =
        "Slurm places jobs by socket. Where a processor is divided into NUMA nodes, AutoDetect "
        "reports the cores of one, and from 24.11 the node then takes no jobs. Making each NUMA "
        "node a socket fixes that, and lets jobs get the nearest cores. This check needs "
        "--gpu-topo.",
    .varies_by_run = true,
    .bad = {.slurm_conf = "GresTypes=gpu\n"
                          "NodeName=n[1-2] Sockets=2 CoresPerSocket=8 Gres=gpu:2\n"
                          "PartitionName=gpu Nodes=ALL Default=YES\n",
            .gres_conf = "AutoDetect=nvml\n",
            .other_name = "nvidia-smi-topo.txt",
            .other = "      GPU0  GPU1  CPU Affinity  NUMA Affinity\n"
                     "GPU0   X    SYS   4-7           1\n"
                     "GPU1  SYS    X    12-15         3\n"},
    .good = {.other = "      GPU0  GPU1  CPU Affinity  NUMA Affinity\n"
                      "GPU0   X    SYS   0-7           0\n"
                      "GPU1  SYS    X    8-15          1\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::gpu_socket
