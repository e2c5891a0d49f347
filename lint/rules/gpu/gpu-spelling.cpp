#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "lint/rules/gpu/shared/gres_checks.hpp"
#include "model/gpu/gpu_model.hpp"
#include "parsers/gres/gres_setups.hpp"
#include "parsers/hostlist/fold.hpp"

namespace slurmtopo::lint::gpu_spelling {
namespace {

struct Spelling {
  std::string_view type;
  Span span;
  NodeSet nodes;
};

std::vector<Spelling> all_spellings(const Cluster& cluster) {
  std::map<std::string_view, std::pair<Span, NodeSetUnion>> by_type;
  for (const GresSetup& setup : cluster.derived<GresSetups>().all) {
    if (setup.gpus() == 0) continue;
    for (const Gres& item : setup.supply("gpu")->wanted) {
      auto& [span, nodes] = by_type[item.type];
      if (!span.known()) span = span_of(setup, item);
      nodes.add(setup.nodes);
    }
  }
  std::vector<Spelling> spellings;
  for (const auto& [type, use] : by_type) {
    if (!type.empty()) spellings.push_back({type, use.first, use.second.result()});
  }
  return spellings;
}

void check(const Cluster& cluster, Report& report) {
  auto spellings = all_spellings(cluster);
  std::ranges::stable_sort(spellings, std::greater{},
                           [](const Spelling& each) { return each.nodes.size(); });
  std::map<std::string, const Spelling*> commonest;
  for (const Spelling& spelling : spellings) {
    const auto [model, is_new] = commonest.try_emplace(gpu_model_key(spelling.type), &spelling);
    if (is_new) continue;
    const Spelling& other = *model->second;
    report.add(
        {.span = spelling.span,
         .message = fmt::format(
             "{} and {} are two type names for the same GPU model{}", quote(spelling.type),
             quote(other.type),
             equal_ignoring_case(spelling.type, other.type) ? ", and differ only in case" : ""),
         .related = {{other.span, fmt::format("on {}", fold_briefly(other.nodes, cluster))}},
         .nodes = spelling.nodes,
         .effect = "a job that asks for one type never gets the nodes of the other",
         .help = "use one type name, which must be a part of both detected names if you use "
                 "AutoDetect. Renaming breaks job scripts that use the old name, so tell "
                 "users first, or add a common feature instead"});
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "gpu-spelling",
    .level = Level::warning,
    .summary = "One GPU model has two different type names.",
    .why =
        "Slurm compares types exactly, so a job that asks for one spelling never gets the nodes of "
        "the other. Types that differ in memory or bus are different models.",
    .bad = {.slurm_conf = "GresTypes=gpu\n"
                          "NodeName=n[1-2] Gres=gpu:nvidia_a100-pcie-40gb:1\n"
                          "NodeName=n3 Gres=gpu:nvidia_a100_40gb_pcie:1\n"
                          "PartitionName=gpu Nodes=ALL Default=YES\n",
            .gres_conf = "AutoDetect=nvml\n"},
    .good = {.slurm_conf = "GresTypes=gpu\n"
                           "NodeName=n[1-2] Gres=gpu:a100:1\n"
                           "NodeName=n3 Gres=gpu:a100:1\n"
                           "PartitionName=gpu Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::gpu_spelling
