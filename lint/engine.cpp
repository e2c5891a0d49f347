#include "lint/engine.hpp"

#include <algorithm>

#include "lint/files_in_use.hpp"

namespace slurmtopo::lint {

std::vector<Finding> run_rules(const Cluster& cluster, const Options& options) {
  std::vector<Finding> findings;
  for (const Rule* rule : all_rules()) {
    if (rule->is_opt_in && !options.levels.contains(rule)) continue;
    if (!cluster.release.has(rule->releases)) continue;
    Report report(*rule, findings);
    rule->check(cluster, report);
  }
  std::vector<Finding> kept;
  for (Finding& finding : findings) {
    fit_to_file_use(cluster, finding);
    const auto set = options.levels.find(finding.rule);
    if (finding.level == Level::fatal) {
      if (finding.effect.empty()) finding.effect = "slurmctld will not start";
    } else if (set != options.levels.end()) {
      const auto& level = set->second;
      if (!level) continue;
      finding.level = *level;
    }
    kept.push_back(std::move(finding));
  }
  std::ranges::stable_sort(kept, {}, &Finding::span);
  return kept;
}

}  // namespace slurmtopo::lint
