#include "lint/rules/gpu/shared/gres_checks.hpp"

#include <algorithm>

#include "lint/rules/gpu/shared/gres_conflicts.hpp"
#include "model/gpu/node_gres.hpp"
#include "parsers/gres/gres_conf.hpp"
#include "parsers/gres/gres_line.hpp"
#include "parsers/gres/gres_setups.hpp"

namespace slurmtopo::lint {
namespace {

struct LoadedSetups {
  explicit LoadedSetups(const Cluster& cluster) {
    for (const GresSetup& setup : cluster.derived<GresSetups>().all) {
      if (setup.node_line != nullptr && std::ranges::all_of(setup.lines, &GresLine::is_sound) &&
          !conflict_in_reading(setup, cluster.release) && !conflict_in_matching(setup)) {
        all.push_back(&setup);
      }
    }
  }

  std::vector<const GresSetup*> all;
};

bool has_failed_autodetect(const Cluster& cluster, const GresSetup& setup) {
  const auto is_unknown = [&cluster](const Field* field) {
    return field != nullptr && detector_of(field->value, cluster.release).empty();
  };
  return is_unknown(cluster.derived<GresRecords>().autodetect) ||
         std::ranges::any_of(setup.lines, [&is_unknown](const GresLine* line) {
           return is_unknown(line->autodetect) ||
                  (line->autodetect != nullptr && line->record->is("Name"));
         });
}

}  // namespace

void FoldingReport::add(const NodeSet& nodes, Finding finding) {
  finding.nodes = nodes;
  folded_.add(std::move(finding));
}

void FoldingReport::add_exit(const GresSetup& setup, GresStage stage, Finding finding) {
  // The controller cannot detect GPUs, so with AutoDetect it stops after reading.
  const bool is_fatal =
      setup.is_cloud && (stage == GresStage::reading || setup.detector == nullptr);
  finding.given_level = is_fatal ? Level::fatal : Level::error;
  finding.effect = is_fatal ? "slurmctld, which reads the GRES of cloud nodes, will not start"
                            : "slurmd will not start";
  add(setup.nodes, std::move(finding));
}

void check_setups(const Cluster& cluster, Report& report, SetupCheck check) {
  const auto& setups = cluster.derived<GresSetups>().all;
  if (setups.empty() || !cluster.derived<NodeGres>().declares_any()) return;
  FoldingReport folding;
  for (const GresSetup& setup : setups) check(cluster, setup, folding);
  folding.move_to(report);
}

void check_loaded_setups(const Cluster& cluster, Report& report, SetupCheck check) {
  FoldingReport folding;
  for (const GresSetup* setup : loaded_setups(cluster)) check(cluster, *setup, folding);
  folding.move_to(report);
}

const std::vector<const GresSetup*>& loaded_setups(const Cluster& cluster) {
  return cluster.derived<LoadedSetups>().all;
}

Span span_of(const GresSetup& setup, const Gres& item) {
  // The item is a view into the first of all equal values, which may be another line's.
  const Field& field = *setup.find("Gres");
  return field.span_of(field.value.substr(field.value.find(item.text), item.text.size()));
}

GpuShortage gpu_shortage(const Cluster& cluster, const GresSetup& setup) {
  if (setup.gpus() == 0 || setup.detector != nullptr) return GpuShortage::none;
  if (cluster.gres_conf && !cluster.gres_conf->is_complete) return GpuShortage::none;
  const GresSupply& gpus = *setup.supply("gpu");
  if (!gpus.has_files()) {
    if (has_failed_autodetect(cluster, setup)) return GpuShortage::no_detector;
    return gpus.lines.empty() ? GpuShortage::no_line : GpuShortage::no_file;
  }
  if (gpus.lacking.empty()) return GpuShortage::none;
  return gpus.spare.empty() ? GpuShortage::too_few : GpuShortage::other_type;
}

}  // namespace slurmtopo::lint
