#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lint/engine/finding.hpp"
#include "model/cluster/cluster.hpp"

namespace slurmtopo::lint {

/// For a file that a good example does without.
inline constexpr std::string_view removed = "-";

/// A small config for `explain`, which the tests lint. Empty files are absent.
struct Example {
  /// Without the ClusterName and SlurmctldHost lines, which the tests put first.
  std::string_view slurm_conf;
  std::string_view topology_conf;
  std::string_view topology_yaml;
  std::string_view gres_conf;
  std::string_view cgroup_conf;
  /// One more file, such as an Include, and its name.
  std::string_view other_name;
  std::string_view other;
  /// The host that it is linted on, in the manner of `ls -l`: mode, owner, path and any content.
  std::string_view host;
};

/// Takes the findings of one rule.
class Report {
 public:
  Report(const Rule& rule, std::vector<Finding>& findings) : rule_(&rule), findings_(&findings) {}

  void add(Finding finding);
  /// A finding for each problem of this kind that the readers met.
  void add_problems(const Cluster& cluster, Problem::Kind kind);

 private:
  const Rule* rule_;
  std::vector<Finding>* findings_;
};

/// Lives in lint/rules/AREA/ID.cpp, as `rule` in a namespace named for the id.
struct Rule {
  std::string_view id;
  /// The highest level that its findings have.
  Level level = Level::warning;
  /// One sentence.
  std::string_view summary;
  std::string_view why;
  /// The releases that it applies to; the engine runs it on no other.
  Behaviour releases;
  /// It runs only where it is given a level.
  bool is_opt_in = false;
  /// Its findings depend on the host that lint runs on, or on the saved output that it is given.
  /// So a suppression that one run has no use for may be needed by another.
  bool varies_by_run = false;
  /// On `example_release`, `bad` triggers only this rule above a note, and `good` none.
  Example bad;
  /// The files in which the good example differs from the bad one.
  Example good;
  Version example_release = known_releases.back();
  void (*check)(const Cluster&, Report&) = nullptr;
};

/// Sorted by id. The build lists them from the files in lint/rules.
std::span<const Rule* const> all_rules();
/// The names in the rule's source that are spelt like keys, joined by commas. The build lists them.
std::string_view keys_read_by(const Rule& rule);
const Rule* find_rule(std::string_view id);

/// The help for an id that names no rule.
std::string suggest_rule(std::string_view id);

}  // namespace slurmtopo::lint
