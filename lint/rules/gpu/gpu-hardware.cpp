#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "lint/rules/gpu/shared/gres_checks.hpp"
#include "model/gpu/gpu_model.hpp"
#include "model/gpu/node_gres.hpp"
#include "parsers/hardware/node_captures.hpp"

namespace slurmtopo::lint::gpu_hardware {
namespace {

/// nvidia-smi shows a GPU once, however MIG divides it.
bool uses_mig(const GresSupply& gpus) {
  return std::ranges::any_of(gpus.lines, &GresLine::has_multiple_files) ||
         std::ranges::any_of(gpus.wanted, is_mig_profile, &Gres::type);
}

bool check_count(const GresSetup& setup, FoldingReport& report) {
  const std::size_t found = setup.matrix->facts.gpus.size();
  if (found == setup.gpus()) return true;
  const Field* gres = setup.find("Gres");
  // NVML reports the links to all GPUs, which are too many for those that are configured.
  const bool reports_links =
      setup.detector != nullptr && contains_ignoring_case(setup.detector->value, "nvml");
  const bool is_invalid = found < setup.gpus() || (reports_links && setup.gpus() > 0);
  report.add(
      setup.nodes,
      {.span = (gres != nullptr ? *gres : setup.node_line->entry.record->head()).span,
       .message = fmt::format("slurm.conf has {}, but {} shows {}", counted(setup.gpus(), "GPU"),
                              quote(setup.matrix->origin), found),
       .given_level = is_invalid || setup.gpus() == 0 ? Level::error : Level::warning,
       .effect = is_invalid ? "the nodes take no jobs"
                            : fmt::format("no job gets {}", counted(found - setup.gpus(), "GPU")),
       .help = fmt::format("give the nodes {} in Gres", counted(found, "GPU"))});
  return false;
}

std::optional<Finding> compare_device(const GresSetup& setup, const GresLine& line,
                                      std::size_t gpu) {
  const CpuLayout& layout = setup.layout;
  const std::vector<CoreSet>& affinity = setup.affinity.cores;
  if (line.cores_field != nullptr && !affinity.empty() && lies_below(line.cores, layout.cores()) &&
      (setup.detector != nullptr ? line.cores != affinity[gpu]
                                 : (whole_sockets(line.cores, layout) & affinity[gpu]).empty())) {
    return Finding{.span = line.cores_field->span,
                   .message = fmt::format("GPU{} is next to cores {}, not {}", gpu,
                                          to_ranges(affinity[gpu]), to_ranges(line.cores)),
                   .effect = setup.detector != nullptr
                                 ? fmt::format("slurmd drops the GPU: {}", node_is_invalid)
                                 : "jobs get cores on a different socket from their GPUs",
                   .help = fmt::format("give it Cores={}",
                                       to_ranges(setup.detector != nullptr
                                                     ? affinity[gpu]
                                                     : whole_sockets(affinity[gpu], layout)))};
  }
  const std::vector<int>& links = setup.matrix->facts.gpus[gpu].links;
  const auto agree = [](int written, int shown) { return (written > 0) == (shown > 0); };
  if (setup.detector == nullptr && line.links.size() == links.size() &&
      !std::ranges::equal(line.links, links, agree)) {
    return Finding{.span = line.links_field->span,
                   .message = fmt::format("the real links of GPU{} differ from its Links", gpu),
                   .effect = "jobs may get GPUs that are not linked while linked ones are free",
                   .help = fmt::format("give it Links={}", fmt::join(links, ","))};
  }
  return std::nullopt;
}

void check_lines(const GresSetup& setup, FoldingReport& report) {
  constexpr std::string_view prefix = "/dev/nvidia";
  for (const auto& [line, count] : setup.supply("gpu")->used) {
    for (const std::string_view device : line->first_devices(count)) {
      const auto gpu =
          device.starts_with(prefix) ? parse_decimal(device.substr(prefix.size())) : std::nullopt;
      auto finding = gpu && *gpu < setup.gpus() ? compare_device(setup, *line, *gpu) : std::nullopt;
      if (!finding) continue;
      finding->given_level = setup.detector != nullptr ? Level::error : Level::warning;
      finding->help += fmt::format(", if 'nvidia-smi -q' shows GPU{0} with minor number {0}", *gpu);
      report.add(setup.nodes, std::move(*finding));
      break;
    }
  }
}

/// A type must be part of the detected name, in any case.
void check_detected_types(const Cluster& cluster, const GresSetup& setup, FoldingReport& report) {
  const GresSupply& gpus = *setup.supply("gpu");
  for (const NodeId node : setup.nodes) {
    const auto* capture = cluster.derived<NodeCaptures>().slurmd_reports[node];
    if (capture == nullptr || capture->facts.gres.empty()) continue;
    const auto detected = parse_gres(capture->facts.gres);
    for (const Gres& item : gpus.wanted) {
      std::uint64_t found = 0;
      for (const Gres& each : detected)
        found += contains_ignoring_case(each.type, item.type) ? each.count : 0;
      if (found >= item.count) continue;
      report.add(NodeSet(NodeSet::Run{node, node + 1}),
                 {.span = span_of(setup, item),
                  .message = fmt::format("slurmd detects {}, which does not match {}",
                                         quote(capture->facts.gres), quote(item.text)),
                  .effect = std::string(node_is_invalid),
                  .help = "use the detected count, and a part of the detected name as the type"});
    }
  }
}

void check_setup(const Cluster& cluster, const GresSetup& setup, FoldingReport& report) {
  const GresSupply* gpus = setup.supply("gpu");
  if (!cluster.derived<NodeGres>().is_declared("gpu") && setup.find("Gres") != nullptr) return;
  if (gpus != nullptr && uses_mig(*gpus)) return;
  if (setup.matrix != nullptr) {
    if (!check_count(setup, report)) return;
    check_lines(setup, report);
  }
  if (setup.detector != nullptr && gpus != nullptr && !gpus->has_files())
    check_detected_types(cluster, setup, report);
}

void check(const Cluster& cluster, Report& report) {
  if (cluster.site.hardware) check_loaded_setups(cluster, report, check_setup);
}

}  // namespace

extern constinit const Rule rule{
    .id = "gpu-hardware",
    .level = Level::error,
    .summary = "The config disagrees with a node's GPUs.",
    .why =
        "Given saved output of nvidia-smi topo -m (--gpu-topo) or slurmd -C (--slurmd-c), lint "
        "compares the number of GPUs, their cores, their links and their detected names with "
        "slurm.conf and gres.conf.",
    .varies_by_run = true,
    .bad = {.slurm_conf = "GresTypes=gpu\n"
                          "NodeName=n[1-2] Sockets=2 CoresPerSocket=8 Gres=gpu:4\n"
                          "PartitionName=gpu Nodes=ALL Default=YES\n",
            .gres_conf = "AutoDetect=nvml\n",
            .other_name = "nvidia-smi-topo.txt",
            .other = "      GPU0  GPU1  CPU Affinity  NUMA Affinity\n"
                     "GPU0   X    SYS   0-7           0\n"
                     "GPU1  SYS    X    8-15          1\n"},
    .good = {.slurm_conf = "GresTypes=gpu\n"
                           "NodeName=n[1-2] Sockets=2 CoresPerSocket=8 Gres=gpu:2\n"
                           "PartitionName=gpu Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::gpu_hardware
