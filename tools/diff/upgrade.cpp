#include "tools/diff/upgrade.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "model/cluster/values.hpp"
#include "model/releases/controller.hpp"
#include "model/schema/key_table.hpp"
#include "parsers/conf/comparison.hpp"

namespace slurmtopo::plan {
namespace {

/// Tells the findings of one release from those that another has too. Lines move as fixes are made.
class KnownMistakes {
 public:
  KnownMistakes(const Cluster& cluster, std::span<const lint::Finding> findings) {
    for (const lint::Finding& finding : findings) add(cluster, finding);
  }

  void add(const Cluster& cluster, const lint::Finding& finding) {
    lint::Level& level = levels_[identity_of(cluster, finding)];
    level = std::max(level, finding.level);
  }
  [[nodiscard]] bool lacks(const Cluster& cluster, const lint::Finding& finding) const {
    const auto known = levels_.find(identity_of(cluster, finding));
    return known == levels_.end() || known->second < finding.level;
  }

 private:
  static std::string identity_of(const Cluster& cluster, const lint::Finding& finding) {
    const Span span = finding.span;
    if (!span.known() || span.begin == span.end)
      return fmt::format("{} {}", finding.rule->id, finding.message);
    return fmt::format("{} {} {}", finding.rule->id, cluster.sources[span.file].path.native(),
                       cluster.sources.text(span));
  }

  std::map<std::string, lint::Level> levels_;
};

void add_changed_defaults(const Values& before, const Values& after, const std::string& owner,
                          std::vector<ChangedDefault>& changes) {
  for (const KeySpec& spec : key_specs) {
    const Key key(spec.name);
    if (spec.section != after.section() || !after.cluster().release.has(spec.releases) ||
        section_after(spec.section, key))
      continue;
    const Value old = before[key];
    const Value value = after[key];
    // The rules speak of a key that comes or goes, and of a plugin's new name.
    const bool is_in_both = old.spec != nullptr && old.spec->type != ValueType::defunct &&
                            spec.type != ValueType::defunct;
    if (!is_in_both || (value.is_set() && value.form == Form::plugins) || key == "RoutePlugin")
      continue;
    if (meaning_of(old, before) == meaning_of(value, after) || old.shown() == value.shown())
      continue;
    changes.push_back({owner, spec.name, without_secrets(old, old.shown()),
                       without_secrets(value, value.shown())});
  }
}

std::vector<ChangedDefault> changed_defaults(const Cluster& before, const Cluster& after) {
  std::vector<ChangedDefault> changes;
  add_changed_defaults(Values(before), Values(after), "slurm.conf", changes);
  add_changed_defaults(Values(before, Section::cgroup, before.cgroup_conf),
                       Values(after, Section::cgroup, after.cgroup_conf), "cgroup.conf", changes);
  for (std::size_t index = 0; index < std::min(before.partitions.size(), after.partitions.size());
       ++index) {
    const Partition& partition = after.partitions[index];
    add_changed_defaults(Values(before, before.partitions[index]), Values(after, partition),
                         "partition " + quote(partition.name.value), changes);
  }
  return changes;
}

std::vector<Renaming> renamings_in(const Cluster& cluster, const Release& from) {
  std::vector<Renaming> renamings;
  for (const Alias& alias : key_aliases()) {
    const Field* field = alias.section == Section::global ? cluster.setting(alias.name) : nullptr;
    const auto is_successor = [&alias](const Alias& other) { return other.name == alias.name; };
    // One that stands for two keys is a shorthand, and stays.
    if (field != nullptr && std::ranges::count_if(key_aliases(), is_successor) == 1 &&
        find_key(alias.section, alias.key, from) == nullptr &&
        find_key(alias.section, alias.key, cluster.release) != nullptr) {
      renamings.push_back({field->name_span(), name_of(alias.name), name_of(alias.key)});
    }
  }
  return renamings;
}

/// The releases to go through from one to a later one: a controller reads only recent state.
std::vector<Version> upgrade_stops(Version from, Version to) {
  const auto is_older = [](Version left, Version right) {
    return left < right && release_name(left) != release_name(right);
  };
  std::vector<Version> way{from};
  std::ranges::copy_if(known_releases, std::back_inserter(way),
                       [&](Version each) { return is_older(from, each) && is_older(each, to); });
  way.push_back(to);
  std::vector<Version> stops;
  for (std::size_t at = 0; at + 1 < way.size();) {
    const bool takes_three =
        at + 3 < way.size() && behaviour::reads_state_of_three_releases.holds_in(way[at + 3]);
    at = std::min(at + (takes_three ? 3 : 2), way.size() - 1);
    stops.push_back(way[at]);
  }
  return stops;
}

}  // namespace

Upgrade plan_upgrade(const Files& files, const ReadAs& read, const Release& from, const Release& to,
                     const lint::Options& options) {
  const auto present = read(files, from);
  const auto present_findings = lint::run_rules(*present, options);
  KnownMistakes known(*present, present_findings);
  Upgrade upgrade{.stops = upgrade_stops(from.version(), to.version()), .cluster = read(files, to)};
  const Cluster& goal = *upgrade.cluster;
  for (lint::Finding& finding : lint::run_rules(goal, options)) {
    if (known.lacks(goal, finding)) upgrade.findings.push_back(std::move(finding));
  }
  for (const lint::Finding& finding : upgrade.findings) known.add(goal, finding);
  for (const Version version : std::span(upgrade.stops).first(upgrade.stops.size() - 1)) {
    const auto stop = read(files, Release(version));
    for (lint::Finding& finding : lint::run_rules(*stop, {.least = lint::Level::fatal})) {
      if (!known.lacks(*stop, finding)) continue;
      known.add(*stop, finding);
      const bool is_same_text =
          finding.span.file < goal.sources.size() &&
          stop->sources[finding.span.file].path == goal.sources[finding.span.file].path;
      upgrade.findings.push_back(
          {.span = is_same_text ? finding.span : Span{},
           .message = std::move(finding.message),
           .effect =
               fmt::format("the upgrade cannot pass through {}, whose slurmctld will not start",
                           release_name(version)),
           .help = std::move(finding.help),
           .rule = finding.rule,
           .level = finding.level});
    }
  }
  upgrade.defaults = changed_defaults(*present, goal);
  upgrade.renamings = renamings_in(goal, from);
  // Jobs are tried on the config as it will be once lint's fixes let the controller start.
  const lint::Fixed fixed = lint::fix_config(
      files, [&](const Files& each) { return read(each, to); }, options, lint::Fix::Safety::unsafe,
      {.is_wanted = [](const Cluster& /*cluster*/, const lint::Finding& finding) {
        return finding.level == lint::Level::fatal;
      }});
  if (!has_fatal(present_findings) && !has_fatal(fixed.findings))
    upgrade.jobs = find_job_changes(*present, *fixed.cluster, {.release = to});
  return upgrade;
}

lint::Fixed fix_for_both(const Files& files, const ReadAs& read, const Release& from,
                         const Release& to, const lint::Options& options,
                         lint::Fix::Safety safety) {
  const auto present = read(files, from);
  const KnownMistakes known(*present, lint::run_rules(*present, options));
  const auto is_wanted = [&](const Cluster& cluster, const lint::Finding& finding) {
    // The upgrade cannot do without a fix for what is fatal, whatever else it changes.
    const bool is_needed = finding.level == lint::Level::fatal || finding.fix->safety <= safety;
    return is_needed && (known.lacks(cluster, finding) || finding.rule->id == "removed-option");
  };
  const auto suits_present = [&](const Files& fixed) {
    const auto cluster = read(fixed, from);
    return std::ranges::none_of(
        lint::run_rules(*cluster, options), [&](const lint::Finding& finding) {
          return finding.level >= lint::Level::error && known.lacks(*cluster, finding);
        });
  };
  return lint::fix_config(files, [&](const Files& each) { return read(each, to); }, options,
                          lint::Fix::Safety::unsafe, {is_wanted, suits_present});
}

}  // namespace slurmtopo::plan
