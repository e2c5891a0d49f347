#include <fmt/format.h>

#include <algorithm>

#include "model/cluster/values.hpp"
#include "tools/apply/guard.hpp"

namespace slurmtopo::apply {
namespace {

bool is_same_directory(const std::filesystem::path& left, const std::filesystem::path& right) {
  return left.is_absolute() && left / "" == right / "";
}

bool is_edited(const PlannedChange& change, Key key) {
  const Value before = Values(change.before)[key];
  const Value after = Values(change.after)[key];
  return before.normal_form() != after.normal_form() && !is_same_directory(before.text, after.text);
}

bool changes_setting(const PlannedChange& change, Key key) {
  if (change.live == nullptr) return is_edited(change, key);
  return std::ranges::any_of(change.differences, [&](const LiveDifference& each) {
    return each.subject == LiveDifference::Subject::setting && Key(each.key) == key &&
           !is_same_directory(each.live, each.written) &&
           (change.policy.may_reconfigure || each.cause == LiveDifference::Cause::proposal);
  });
}

std::optional<Objection> check_state_loss(const PlannedChange& change) {
  Objection objection{.message = "a key would change on which Slurm's saved state depends",
                      .help = "drain the cluster, or stop the daemons and move their state, first"};
  const Release& release = change.after.release;
  for (const KeySpec& spec : key_specs) {
    const Key key(spec.name);
    const std::string_view loss = effect_of_change(spec.section, key, release).loss;
    if (!loss.empty() && release.has(spec.releases) && changes_setting(change, key)) {
      objection.details.push_back(fmt::format("{}: {}", spec.name, loss));
    }
  }
  if (objection.details.empty()) return std::nullopt;
  return objection;
}

}  // namespace

const Guard guards::state_loss{.name = "state-loss", .check = check_state_loss};

}  // namespace slurmtopo::apply
