#include "model/cluster/values.hpp"
#include "model/releases/controller.hpp"
#include "model/schema/change_effects.hpp"
#include "tools/diff/parts.hpp"

namespace slurmtopo::plan {

std::string primary_controller(const Cluster& cluster) {
  const std::string hosts = Values(cluster)["SlurmctldHost"].text;
  return hosts.substr(0, hosts.find_first_of("(,;"));
}

void find_restarts(const Cluster& before, const Cluster& after, Diff& diff) {
  if (!before.slurm_conf || !after.slurm_conf) return;
  for (const ValueChange& value : diff.settings) {
    if (effect_of_change(Section::global, Key(value.key), after.release).takes ==
        ChangeEffect::Takes::restart) {
      diff.needs_restart.push_back(value.key);
    }
  }
  if (primary_controller(before) != primary_controller(after))
    diff.needs_restart.emplace_back("SlurmctldHost");
  if (after.release.has(behaviour::reconfigure_starts_afresh)) return;
  if (before.plugin_kind() != after.plugin_kind())
    diff.needs_restart.emplace_back("TopologyPlugin");
  if (!diff.nodes_added.empty() || !diff.nodes_removed.empty())
    diff.needs_restart.emplace_back("NodeName");
}

}  // namespace slurmtopo::plan
