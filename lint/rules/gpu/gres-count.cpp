#include <fmt/format.h>

#include <algorithm>

#include "lint/rules/gpu/shared/gres_checks.hpp"
#include "model/cluster/settings.hpp"
#include "model/gpu/node_gres.hpp"
#include "parsers/hostlist/fold.hpp"

namespace slurmtopo::lint::gres_count {
namespace {

std::uint64_t total(std::span<const GresSupply::Part> parts) {
  std::uint64_t count = 0;
  for (const auto& part : parts) count += part.count;
  return count;
}

void report_too_few(const GresSetup& setup, const GresSupply& gpus, FoldingReport& report) {
  const Gres& lacking = gpus.lacking.front();
  const std::uint64_t wanted = count_of(gpus.wanted, "gpu", lacking.type);
  const std::string of_type = wanted < gpus.count() ? " of type " + quote(lacking.type) : "";
  report.add(setup.nodes,
             {.span = span_of(setup, lacking),
              .message = fmt::format("slurm.conf has {}{}, but gres.conf gives {}",
                                     counted(wanted, "GPU"), of_type, wanted - lacking.count),
              .related = {{gpus.lines.back()->files_field->span, "the devices"}},
              .effect = std::string(node_is_invalid),
              .help = "correct the count, or add the missing devices to gres.conf"});
}

void report_unused(const GresSetup& setup, const GresSupply& gpus, FoldingReport& report) {
  const std::uint64_t spare = total(gpus.spare);
  report.add(setup.nodes,
             {.span = span_of(setup, gpus.wanted.front()),
              .message = fmt::format("slurm.conf has {}, but gres.conf gives {}",
                                     counted(gpus.count(), "GPU"), gpus.count() + spare),
              .given_level = Level::warning,
              .related = {{gpus.spare.front().line->files_field->span, "not all are used"}},
              .effect = fmt::format("no job gets the other {}", counted(spare, "GPU")),
              .help = "correct the count, or remove the devices from gres.conf"});
}

/// A line for all nodes says nothing about one that has no `Gres=`, unless that node must read it.
void report_hidden(const Cluster& cluster, const GresSetup& setup, const GresSupply& gpus,
                   FoldingReport& report) {
  const GresLine& line = *gpus.lines.back();
  const bool is_named = line.record->is("NodeName");
  if (!is_named && !is_configless(cluster)) return;
  const auto is_misspelt = [&cluster](const Gres& item) {
    return !cluster.derived<NodeGres>().is_declared(item.name);
  };
  if (std::ranges::any_of(parse_gres(setup.node_line->entry.value("Gres")), is_misspelt)) return;
  report.add(setup.nodes,
             {.span = line.files_field->span,
              .message = "slurm.conf has no GPU, but gres.conf gives some",
              .related = {{setup.node_line->entry.record->head().span, "no Gres=gpu here"}},
              .effect = "no job gets these GPUs; where the devices do not exist, slurmd exits",
              .help = "add Gres=gpu:COUNT to the nodes, or name only GPU nodes with NodeName"});
}

void check_setup(const Cluster& cluster, const GresSetup& setup, FoldingReport& report) {
  const GresSupply* gpus = setup.supply("gpu");
  if (gpus == nullptr || !gpus->has_files()) return;
  if (gpu_shortage(cluster, setup) == GpuShortage::too_few) {
    report_too_few(setup, *gpus, report);
  } else if (gpus->wanted.empty()) {
    report_hidden(cluster, setup, *gpus, report);
  } else if (gpus->lacking.empty() && !gpus->spare.empty()) {
    report_unused(setup, *gpus, report);
  }
}

void check(const Cluster& cluster, Report& report) {
  FoldingReport folding;
  for (const GresSetup* setup : loaded_setups(cluster)) check_setup(cluster, *setup, folding);
  // The marked line may define more nodes than those that are wrong.
  for (Finding& finding : folding.take()) {
    finding.message =
        fmt::format("for {}, {}", fold_briefly(finding.nodes, cluster), finding.message);
    report.add(std::move(finding));
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "gres-count",
    .level = Level::error,
    .summary = "slurm.conf and gres.conf give a node different numbers of GPUs.",
    .why =
        "A node with fewer devices than Gres= promises takes no jobs. With more, slurm.conf wins "
        "and the other GPUs are never used.",
    .bad = {.slurm_conf = "GresTypes=gpu\n"
                          "NodeName=n[1-2] Sockets=2 CoresPerSocket=8 Gres=gpu:a100:8\n"
                          "PartitionName=gpu Nodes=ALL Default=YES\n",
            .gres_conf = "Name=gpu Type=a100 File=/dev/nvidia[0-3]\n"},
    .good = {.slurm_conf = "GresTypes=gpu\n"
                           "NodeName=n[1-2] Sockets=2 CoresPerSocket=8 Gres=gpu:a100:4\n"
                           "PartitionName=gpu Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::gres_count
