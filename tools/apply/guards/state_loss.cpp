#include <fmt/format.h>

#include "model/cluster/values.hpp"
#include "model/schema/change_effects.hpp"
#include "model/schema/key_table.hpp"
#include "tools/apply/guard.hpp"

namespace slurmtopo::apply {
namespace {

bool is_same_directory(const std::filesystem::path& left, const std::filesystem::path& right) {
  return left.is_absolute() && left / "" == right / "";
}

std::optional<Objection> check_state_loss(const PlannedChange& change) {
  // A site's first slurm.conf replaces no value.
  if (!change.loaded.slurm_conf) return std::nullopt;
  Objection objection{.message = "the change affects a key that Slurm's saved state depends on",
                      .help = "first drain the cluster, or stop the daemons and move their state"};
  for (const LiveDifference& each : change.differences) {
    const bool is_cgroup = each.subject == LiveDifference::Subject::cgroup;
    if (!is_cgroup && each.subject != LiveDifference::Subject::setting) continue;
    if (!change.policy.may_reconfigure && each.cause != LiveDifference::Cause::proposal) continue;
    const Section section = is_cgroup ? Section::cgroup : Section::global;
    const Key key(each.key);
    const std::string_view loss = effect_of_change(section, key, change.after.release).loss;
    const auto value_in = [&](const Cluster& cluster) {
      return is_cgroup ? Values(cluster, section, cluster.cgroup_conf)[key].text
                       : Values(cluster)[key].text;
    };
    if (!loss.empty() && !is_same_directory(each.live.empty() ? value_in(change.loaded) : each.live,
                                            value_in(change.after)))
      objection.details.push_back(fmt::format("{}: {}", name_of(key), loss));
  }
  if (objection.details.empty()) return std::nullopt;
  return objection;
}

}  // namespace

const Guard guards::state_loss{.name = "state-loss", .check = check_state_loss};

}  // namespace slurmtopo::apply
