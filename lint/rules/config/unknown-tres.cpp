#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lint/engine/folded_findings.hpp"
#include "lint/engine/rule.hpp"
#include "lint/rules/config/shared/field_faults.hpp"
#include "model/base/number.hpp"
#include "model/cluster/settings.hpp"
#include "model/releases/config.hpp"

namespace slurmtopo::lint::unknown_tres {
namespace {

constexpr std::array<std::string_view, 8> built_in{"cpu",     "mem",     "energy", "node",
                                                   "billing", "fs/disk", "vmem",   "pages"};

bool is_built_in(std::string_view tres) { return std::ranges::count(built_in, to_lower(tres)) > 0; }

/// Of a kind that the database can be told to track.
bool is_trackable(std::string_view tres) {
  constexpr std::array<std::string_view, 5> kinds{"bb/", "fs/", "gres/", "ic/", "license/"};
  return std::ranges::any_of(
      kinds, [tres](std::string_view kind) { return starts_with_ignoring_case(tres, kind); });
}

Finding no_such_tres(Span span, std::string_view tres) {
  const std::string help =
      starts_with_ignoring_case(tres, "memory")
          ? "write Mem"
          : did_you_mean(tres, built_in, "a GPU is gres/gpu, and a license is license/NAME");
  return {.span = span, .message = fmt::format("{} is not a TRES", quote(tres)), .help = help};
}

Finding needs_database(Span span, std::string_view tres) {
  return {.span = span,
          .message = fmt::format("TRES {} needs slurmdbd", quote(tres)),
          .help =
              "remove it, or set AccountingStorageType=accounting_storage/slurmdbd and list "
              "it in AccountingStorageTRES"};
}

class Checker {
 public:
  explicit Checker(const Cluster& cluster)
      : cluster_(&cluster), is_certain_(cluster.derived<FieldFaults>().knows_all_settings) {}

  void check_tracked(const Field& field) {
    for (const std::string_view tres : split(field.value)) {
      const Span span = field.span_of(tres);
      if (is_built_in(tres) || starts_with_ignoring_case(tres, "fs/disk")) continue;
      if (!is_trackable(tres)) {
        findings.add(no_such_tres(span, tres));
      } else if (tres == "bb/cray" &&
                 cluster_->release.has(behaviour::cray_burst_buffer_tres_is_refused)) {
        findings.add({.span = span,
                      .message = "TRES 'bb/cray' has been renamed",
                      .help = "write bb/datawarp"});
      } else if (is_certain_ && !has_database(*cluster_)) {
        findings.add(needs_database(span, tres));
      }
    }
  }

  void check_weights(const Field* field) {
    if (field == nullptr) return;
    for (const std::string_view item : split(field->value)) {
      const std::size_t equals = std::min(item.find('='), item.size());
      const std::string_view weight = item.substr(std::min(equals + 1, item.size()));
      const auto unit = after_leading_real(weight);
      if (weight.empty() || !unit ||
          (!unit->empty() && !contains_ignoring_case("KMGTP", unit->substr(0, 1)))) {
        findings.add({.span = field->span_of(item),
                      .message = fmt::format("{} is not a weight", quote(item)),
                      .help = "write TRES=NUMBER, as in CPU=1.0 or Mem=0.25G"});
      } else {
        check_weighted(item.substr(0, equals), field->span_of(item.substr(0, equals)));
      }
    }
  }

  FoldedFindings findings;

 private:
  void check_weighted(std::string_view tres, Span span) {
    const std::string_view tracked = cluster_->setting_value("AccountingStorageTRES");
    const bool comes_with_gpu =
        equal_ignoring_case(tres, "gres/gpumem") || equal_ignoring_case(tres, "gres/gpuutil");
    if (is_built_in(tres) || has_word(tracked, tres) ||
        (comes_with_gpu && has_word(tracked, "gres/gpu")))
      return;
    if (!is_trackable(tres)) {
      findings.add(no_such_tres(span, tres));
    } else if (is_certain_ && !has_database(*cluster_)) {
      findings.add(needs_database(span, tres));
    } else if (is_certain_) {
      findings.add({.span = span,
                    .message = fmt::format("TRES {} has a weight, but is not tracked", quote(tres)),
                    .given_level = Level::error,
                    .effect = "slurmctld will not start, unless the database still holds this TRES",
                    .help = "add it to AccountingStorageTRES"});
    }
  }

  const Cluster* cluster_;
  bool is_certain_;
};

void check(const Cluster& cluster, Report& report) {
  Checker checker(cluster);
  if (const Field* tracked = cluster.setting("AccountingStorageTRES"))
    checker.check_tracked(*tracked);
  const Field* priorities = cluster.setting("PriorityWeightTRES");
  if (priorities != nullptr && Values(cluster)["PriorityType"].has("priority/multifactor"))
    checker.check_weights(priorities);
  for (const NodeKind& kind : cluster.node_kinds)
    checker.check_weights(kind.entry.find("TRESWeights"));
  for (const Partition& partition : cluster.partitions) {
    checker.check_weights(partition.entry.find("TRESBillingWeights"));
  }
  checker.findings.move_to(report);
}

}  // namespace

extern constinit const Rule rule{
    .id = "unknown-tres",
    .level = Level::fatal,
    .summary = "A list of TRES or TRES weights names something that the cluster does not track.",
    .why =
        "Weights are TRES=NUMBER, and each TRES must be tracked. Without slurmdbd only cpu, mem, "
        "energy, node, billing, fs/disk, vmem and pages are; GPUs and licenses need slurmdbd and "
        "an entry in AccountingStorageTRES.",
    .bad =
        {.slurm_conf =
             "NodeName=n[01-04]\n"
             "PartitionName=batch Nodes=ALL Default=YES TRESBillingWeights=CPU=1,Memory=0.25G\n"},
    .good = {.slurm_conf =
                 "NodeName=n[01-04]\n"
                 "PartitionName=batch Nodes=ALL Default=YES TRESBillingWeights=CPU=1,Mem=0.25G\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::unknown_tres
