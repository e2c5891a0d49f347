#include <fmt/format.h>

#include <map>

#include "lint/rules/gpu/shared/gres_checks.hpp"

namespace slurmtopo::lint::gres_shares {
namespace {

/// The shares that reach each GPU, by the GPU's type.
std::vector<Gres> shares_by_gpu(const GresSupply& shares, const GresSupply& gpus) {
  std::map<std::string_view, std::uint64_t> by_file;
  for (const auto& [line, count] : shares.used) {
    const auto devices = line->first_devices(count);
    for (const std::string& file : devices) by_file.try_emplace(file, count / devices.size());
  }
  std::uint64_t left = shares.count();
  std::uint64_t gpus_left = gpus.count();
  std::vector<Gres> found;
  for (const auto& [line, count] : gpus.used) {
    for (const std::string& file : line->first_devices(count)) {
      const std::uint64_t even = left / gpus_left--;
      left -= even;
      found.push_back({shares.name, gpus.wanted.front().type.empty() ? "" : line->type_name(),
                       shares.has_files() ? by_file[file] : even});
    }
  }
  return found;
}

void check_spread(const GresSetup& setup, const GresSupply& shares, FoldingReport& report) {
  const auto found = shares_by_gpu(shares, *setup.supply("gpu"));
  for (const Gres& item : shares.wanted) {
    const auto type = item.type.empty() ? std::nullopt : std::optional(item.type);
    const std::uint64_t count = count_of(found, shares.name, type);
    if (count >= item.count) continue;
    report.add(setup.nodes,
               {.span = span_of(setup, item),
                .message = fmt::format("only {} of {} are on {}", count, quote(item.text),
                                       type ? "GPUs of that type" : "the GPUs of the node"),
                .given_level = Level::error,
                .effect = std::string(node_is_invalid),
                .help = "name the File of a GPU on each line, with a Count that is a multiple of "
                        "the number of files"});
    return;
  }
}

void check_shares(const Cluster& cluster, const GresSetup& setup, const GresSupply& shares,
                  FoldingReport& report) {
  const Span span = span_of(setup, shares.wanted.front());
  const bool is_known = cluster.gres_conf ? cluster.gres_conf->is_complete : setup.is_cloud;
  // The controller detects nothing for a cloud node, and leaves its lines to slurmd.
  const bool has_no_devices =
      setup.gpus() > 0 && setup.is_cloud && is_known && setup.detector == nullptr &&
      (!setup.supply("gpu")->has_files() || setup.supply("gpu")->used.empty());
  if (setup.gpus() == 0 || has_no_devices) {
    report.add_exit(setup, GresStage::matching,
                    {.span = span,
                     .message = fmt::format("the nodes have {}, but no GPU device to share",
                                            quote(shares.name)),
                     .help = "give them GPUs, in Gres and with File in gres.conf"});
    return;
  }
  if (!is_known) return;
  const std::size_t records = shares.used.size() + shares.lacking.size();
  if (records > 1 && (!shares.lacking.empty() || !shares.has_files())) {
    report.add_exit(setup, GresStage::matching,
                    {.span = span,
                     .message = fmt::format(
                         "the lines for {} in gres.conf do not give the {} that slurm.conf has",
                         quote(shares.name), shares.count()),
                     .help = "give that Count in one line without File, or divide it among lines "
                             "that each have a File"});
  } else if (setup.detector == nullptr && gpu_shortage(cluster, setup) == GpuShortage::none) {
    check_spread(setup, shares, report);
  }
}

void check_setup(const Cluster& cluster, const GresSetup& setup, FoldingReport& report) {
  for (const GresSupply& supply : setup.supplies) {
    if (is_shared_gres(supply.name) && supply.count() > 0)
      check_shares(cluster, setup, supply, report);
  }
}

void check(const Cluster& cluster, Report& report) {
  check_loaded_setups(cluster, report, check_setup);
}

}  // namespace

extern constinit const Rule rule{
    .id = "gres-shares",
    .level = Level::fatal,
    .summary = "The shard or mps counts of a node do not match its GPUs.",
    .why =
        "shard and mps need GPUs with device files. gres.conf may omit them, give the total in one "
        "line without File, or give them per GPU with File. Otherwise slurmd exits or the node "
        "takes no jobs. For a node with State=CLOUD, slurmctld exits instead.",
    .bad = {.slurm_conf = "GresTypes=gpu,shard\n"
                          "NodeName=n[1-2] Sockets=2 CoresPerSocket=8 Gres=gpu:a100:4,shard:16\n"
                          "PartitionName=gpu Nodes=ALL Default=YES\n",
            .gres_conf = "Name=gpu Type=a100 File=/dev/nvidia[0-3]\n"
                         "Name=shard Count=8\n"},
    .good = {.gres_conf = "Name=gpu Type=a100 File=/dev/nvidia[0-3]\n"
                          "Name=shard Count=16\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::gres_shares
