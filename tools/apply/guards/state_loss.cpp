#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "tools/apply/guard.hpp"
#include "tools/apply/live_values.hpp"

namespace slurmtopo::apply {
namespace {

struct StateKey {
  std::string_view name;
  std::string_view loss;
};

constexpr std::string_view steps_lost = "slurmd loses track of running steps";
constexpr auto state_keys = std::to_array<StateKey>({
    {"StateSaveLocation", "the controller comes up with an empty queue"},
    {"ClusterName", "the controller refuses its saved state"},
    {"SlurmUser", "the controller may be unable to read its saved state"},
    {"SelectType", "running jobs may be lost"},
    {"SwitchType", "jobs in any state may be lost"},
    {"AuthType", "running steps are cut off"},
    {"CredType", "running steps are cut off"},
    {"SlurmdSpoolDir", steps_lost},
    {"SlurmdUser", steps_lost},
    {"ProctrackType", steps_lost},
    {"JobContainerType", steps_lost},
    {"NamespaceType", steps_lost},
});

std::string_view value_or_default(const Cluster& cluster, std::string_view name) {
  if (const Field* field = cluster.setting(Key(name))) return field->value;
  const auto defaults = setting_defaults();
  const auto known = std::ranges::find(defaults, name, &KeyDefault::name);
  return known == defaults.end() ? std::string_view{} : known->value;
}

bool changes_setting(const PlannedChange& change, std::string_view name) {
  const Key key(name);
  const std::string_view value = value_or_default(change.after, name);
  const bool is_edited = !is_printed_as(key, value, value_or_default(change.before, name));
  if (change.live == nullptr) return is_edited;
  // The controller knows a default that depends on the release, but only while it is in use.
  if (is_edited && value.empty()) return true;
  return std::ranges::any_of(change.differences, [&](const LiveDifference& each) {
    return each.subject == LiveDifference::Subject::setting && Key(each.key) == key &&
           (change.policy.may_reconfigure || each.cause == LiveDifference::Cause::proposal);
  });
}

std::optional<Objection> check_state_loss(const PlannedChange& change) {
  Objection objection{.message = "a key would change on which Slurm's saved state depends",
                      .help = "drain the cluster, or stop the daemons and move their state, first"};
  for (const auto& [name, loss] : state_keys) {
    if (changes_setting(change, name))
      objection.details.push_back(fmt::format("{}: {}", name, loss));
  }
  if (objection.details.empty()) return std::nullopt;
  return objection;
}

}  // namespace

const Guard guards::state_loss{.name = "state-loss", .check = check_state_loss};

}  // namespace slurmtopo::apply
