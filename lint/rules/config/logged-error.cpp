#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "lint/engine/folded_findings.hpp"
#include "lint/engine/rule.hpp"
#include "lint/rules/config/shared/complaints.hpp"
#include "lint/rules/config/shared/field_faults.hpp"
#include "model/base/number.hpp"
#include "model/base/text.hpp"
#include "model/cluster/parameters.hpp"
#include "model/cluster/plugins.hpp"
#include "model/cluster/settings.hpp"
#include "model/cluster/values.hpp"
#include "model/releases/complaints.hpp"

namespace slurmtopo::lint::logged_error {
namespace {

class Settings {
 public:
  Settings(const Cluster& cluster, FoldedFindings& findings)
      : cluster_(&cluster), findings_(&findings) {}

  [[nodiscard]] const Cluster& cluster() const { return *cluster_; }
  [[nodiscard]] bool has(Behaviour behaviour) const { return cluster_->release.has(behaviour); }
  [[nodiscard]] Value operator[](Key key) const { return Values(*cluster_)[key]; }
  [[nodiscard]] std::uint64_t number(Key key) const { return (*this)[key].number().value_or(0); }
  [[nodiscard]] bool is_set(Key key) const { return cluster_->setting(key) != nullptr; }
  /// False where the key may be set in a part that could not be read.
  [[nodiscard]] bool is_known(Key key) const {
    return is_set(key) || cluster_->derived<FieldFaults>().knows_all_settings;
  }
  [[nodiscard]] bool reads(Key key, std::string_view word) const {
    return parameter_of(*cluster_, key, word).has_value();
  }
  /// 0 where Slurm does not read the word.
  [[nodiscard]] std::int64_t number(Key key, std::string_view word) const {
    return leading_integer(parameter_of(*cluster_, key, word).value_or(""));
  }

  void add(Key cause, std::string message, std::string effect, std::string help,
           Level level = Level::warning) const {
    findings_->add({.span = (*this)[cause].span(),
                    .message = std::move(message),
                    .given_level = level,
                    .effect = std::move(effect),
                    .help = std::move(help)});
  }

 private:
  const Cluster* cluster_;
  FoldedFindings* findings_;
};

/// common/read_config.c: _validate_and_set_defaults
void check_timeouts(const Settings& config) {
  const std::uint64_t wait = config.number("MessageTimeout");
  if (wait > 100) {
    config.add("MessageTimeout", "MessageTimeout is above 100 seconds",
               "Slurm takes a long time to notice a failed host", "set it to 100 or less");
  }
  if (config.has(behaviour::short_unkillable_timeout_is_logged) &&
      config.is_set("UnkillableStepTimeout") && config.is_known("MessageTimeout") &&
      config.number("UnkillableStepTimeout") < 5 * wait) {
    config.add("UnkillableStepTimeout",
               fmt::format("UnkillableStepTimeout is below 5 times MessageTimeout={}", wait),
               "nodes may be drained with the reason 'Kill task failed'",
               fmt::format("set it to {} or more, or remove it", 5 * wait));
  }
  const std::uint64_t interval = config.number("HealthCheckInterval");
  if (config.is_set("HealthCheckTimeout") && interval > 0 &&
      config.number("HealthCheckTimeout") >= interval) {
    config.add("HealthCheckTimeout", "HealthCheckTimeout is not below HealthCheckInterval",
               "a health check may still run when the next is due", "lower HealthCheckTimeout");
  }
  // slurmctld/read_config.c: read_slurm_conf
  const Value prolog = config["PrologTimeout"];
  if (config.has(behaviour::short_batch_start_timeout_is_logged) && prolog.is_set() &&
      config.is_known("BatchStartTimeout") &&
      config.number("BatchStartTimeout") < prolog.number()) {
    config.add("PrologTimeout", "the prolog may run for longer than BatchStartTimeout",
               "a batch job with a slow prolog may be considered lost, and requeued",
               fmt::format("set BatchStartTimeout={}", config.number("PrologTimeout")));
  }
}

/// The same function.
void check_sizes(const Settings& config) {
  if (config.number("MaxArraySize") > 4'000'001) {
    config.add("MaxArraySize", "MaxArraySize is above 4000001",
               "slurmctld logs an error at every start", "set it to 4000001 or less");
  }
  std::uint64_t sum = 0;
  Key largest = "PriorityWeightAge";
  for (const Key key : std::initializer_list<Key>{
           "PriorityWeightAge", "PriorityWeightAssoc", "PriorityWeightFairshare",
           "PriorityWeightJobSize", "PriorityWeightPartition", "PriorityWeightQOS"}) {
    sum += std::min<std::uint64_t>(config.number(key), std::numeric_limits<std::uint32_t>::max());
    if (config.number(key) > config.number(largest)) largest = key;
  }
  if (sum > std::numeric_limits<std::uint32_t>::max()) {
    config.add(largest, "the priority weights add up to more than 4294967295",
               "the priority of a job may overflow", "divide all the weights by 10");
  }
}

/// The same function, with parse_slurmd_params and prolog_str2flags.
void check_rivals(const Settings& config) {
  if (config.has(behaviour::rival_words_are_logged)) {
    if (config.reads("SlurmdParameters", "l3cache_as_socket") &&
        config.reads("SlurmdParameters", "numa_node_as_socket")) {
      config.add("SlurmdParameters",
                 "l3cache_as_socket cannot be combined with numa_node_as_socket",
                 "numa_node_as_socket is ignored", "keep only one");
    }
    if (const Value flags = config["PrologFlags"]; flags.has("Serial") && flags.has("RunInJob")) {
      config.add("PrologFlags", "Serial cannot be combined with RunInJob",
                 "slurmctld logs an error at every start", "keep only one");
    }
    const Key memory = "JobAcctGatherParams";
    if (config.reads(memory, "UsePSS") != config.reads(memory, "NoShared") &&
        config.is_known("JobAcctGatherType") &&
        !config["JobAcctGatherType"].has("jobacct_gather/linux")) {
      config.add(memory, "UsePSS and NoShared need jobacct_gather/linux",
                 "memory is measured as if they were not set",
                 "remove the option, or change the plugin");
    }
  }
  const std::string_view filters = config.cluster().setting_value("CliFilterPlugins");
  if (config.has(behaviour::none_among_filters_is_logged) &&
      contains_ignoring_case(filters, "none") && filters.find(',') != std::string_view::npos) {
    config.add("CliFilterPlugins", "CliFilterPlugins lists 'none' together with other plugins",
               "no filter is loaded", "remove 'none'");
  }
}

/// The same function; slurmctld/controller.c: main; mcs_group.c: _check_and_load_params
void check_plugins(const Settings& config) {
  const Cluster& cluster = config.cluster();
  // These need Contain for a reason of their own.
  const bool is_for_more = !config["JobContainerType"].words().empty() ||
                           !config["NamespaceType"].words().empty() ||
                           config.reads("SlurmctldParameters", "enable_stepmgr");
  if (config["PrologFlags"].has("Contain") && !is_for_more && config.is_set("ProctrackType") &&
      !config["ProctrackType"].has("proctrack/cgroup") &&
      !config["ProctrackType"].has("proctrack/cray_aries")) {
    config.add("ProctrackType", "PrologFlags=Contain should be used with proctrack/cgroup",
               "pam_slurm_adopt cannot put an SSH session into its job",
               "if you use pam_slurm_adopt, set ProctrackType=proctrack/cgroup", Level::note);
  }
  if (contains_ignoring_case(cluster.setting_value("MpiDefault"), "openmpi")) {
    config.add("MpiDefault", "MpiDefault=openmpi is obsolete", "Slurm treats it as none",
               "write pmix, pmi2 or none", Level::note);
  }
  const auto names_one = [&cluster](Key key) {
    const std::string_view name = cluster.setting_value(key);
    return !name.empty() && !contains_ignoring_case(name, "none");
  };
  if (names_one("JobAcctGatherType") && config.is_known("AccountingStorageType") &&
      !names_one("AccountingStorageType")) {
    config.add("JobAcctGatherType", "job usage is collected, but not stored",
               "sstat works, and sacct does not",
               "to keep it, set AccountingStorageType=accounting_storage/slurmdbd", Level::note);
  }
  const std::string_view labels = cluster.setting_value("MCSParameters");
  if (!labels.empty() && config.is_set("MCSPlugin") && !names_one("MCSPlugin")) {
    config.add("MCSParameters", "MCSParameters cannot be used with mcs/none",
               "MCS does not separate any jobs", "name another MCSPlugin, or remove both keys");
  }
  if (!labels.empty() && loads_plugin(cluster, "mcs/group") && split(labels, ":").size() < 2 &&
      !labels.starts_with(':')) {
    config.add("MCSParameters", "mcs/group is given no groups",
               "Slurm ignores these parameters, and MCS does not separate any jobs",
               "add the groups after a colon, as in enforced,select:chemistry|physics");
  }
}

/// slurmctld/read_config.c: _test_cgroup_plugin_use
void check_slurmd_user(const Settings& config) {
  const std::string user = config["SlurmdUser"].text;
  if (user == "root" || user == "0") return;
  for (const Key key : {Key("ProctrackType"), Key("TaskPlugin")}) {
    if (!config.is_known(key) || !contains_ignoring_case(config[key].text, "cgroup")) continue;
    const std::string_view plugin = key == "TaskPlugin" ? "task/cgroup" : "proctrack/cgroup";
    config.add("SlurmdUser", fmt::format("{} needs slurmd to run as root", plugin),
               "slurmd cannot set up the cgroups of jobs",
               "remove SlurmdUser; the key to set to an unprivileged user is SlurmUser",
               Level::error);
    return;
  }
}

/// backfill.c: _load_config; slurmctld/job_scheduler.c: _schedule
void check_scheduler(const Settings& config) {
  const Key key = "SchedulerParameters";
  const std::int64_t given = config.number(key, "bf_max_job_test=");
  const std::int64_t tested = given >= 1 && given <= 1'000'000 ? given : 500;
  for (const std::string_view word :
       {"bf_max_job_assoc=", "bf_max_job_part=", "bf_max_job_user=", "bf_max_job_user_part="}) {
    const std::int64_t limit = config.number(key, word);
    if (limit < tested || (limit == tested && word != "bf_max_job_part=")) continue;
    config.add(key, fmt::format("{}{} is not below bf_max_job_test={}", word, limit, tested),
               "backfill stops before it reaches this limit", "lower it, or raise bf_max_job_test");
  }
  if (config.number(key, "bf_max_job_assoc=") > 0 && config.number(key, "bf_max_job_user=") > 0) {
    config.add(key, "bf_max_job_user cannot be combined with bf_max_job_assoc",
               "bf_max_job_user is ignored", "keep only one");
  }
  if (config.reads(key, "bf_licenses") && config["SchedulerType"].has("sched/builtin")) {
    config.add(key, "bf_licenses needs sched/backfill", "it is ignored", "remove it");
  }
  const auto longest = static_cast<std::int64_t>(config.number("MessageTimeout") / 2);
  if (config.is_known("MessageTimeout") && config.number(key, "max_sched_time=") > longest) {
    config.add(key, "max_sched_time is above half of MessageTimeout",
               "the scheduler stops after 2 seconds at most",
               fmt::format("set it to {} or less, or raise MessageTimeout", longest));
  }
}

/// slurmctld/power_save.c: _init_power_config
void check_power_rates(const Settings& config) {
  if (!config.has(behaviour::power_rates_are_checked) || !saves_power(config.cluster())) return;
  const std::string effect = "power saving is turned off: no node is suspended or resumed";
  for (const Key key : {Key("ResumeRate"), Key("SuspendRate")}) {
    if (config.number(key) <= 60'000) continue;
    config.add(key, fmt::format("{} is above 60000 nodes a minute", name_of(key)), effect,
               "write 0 for no limit", Level::error);
  }
  if (config.number("ResumeRate") == 0 && config.number("SuspendRate") == 0) return;
  for (const std::string_view word : {"power_save_interval=", "power_save_min_interval="}) {
    const std::int64_t seconds = config.number("SlurmctldParameters", word);
    if (seconds <= 60) continue;
    config.add("SlurmctldParameters", fmt::format("{}{} is above 60 seconds", word, seconds),
               effect, "set it to 60 or less", Level::error);
  }
}

void check(const Cluster& cluster, Report& report) {
  if (!cluster.slurm_conf) return;
  FoldedFindings findings;
  // A value of the wrong type stops the controller before it gets to any of this.
  const auto is_bad = [](const FieldFault& fault) {
    return fault.kind == FieldFault::Kind::bad_type;
  };
  if (std::ranges::any_of(cluster.derived<FieldFaults>().all, is_bad)) return;
  const Settings settings(cluster, findings);
  for (const auto part : {check_timeouts, check_sizes, check_rivals, check_plugins,
                          check_slurmd_user, check_scheduler, check_power_rates}) {
    part(settings);
  }
  find_complaints_about_nodes(cluster, findings);
  findings.move_to(report);
}

}  // namespace

extern constinit const Rule rule{
    .id = "logged-error",
    .level = Level::error,
    .summary = "slurmctld logs an error about these settings, but still starts.",
    .why =
        "At startup the controller checks some settings against each other, logs one line and "
        "continues. That line is easy to miss, and the setting does not do what it says. Settings "
        "that may be intentional are reported as notes.",
    .bad = {.slurm_conf = "MessageTimeout=60\n"
                          "UnkillableStepTimeout=180\n"
                          "NodeName=n[01-04]\n"
                          "PartitionName=batch Nodes=ALL Default=YES\n"},
    .good = {.slurm_conf = "MessageTimeout=60\n"
                           "UnkillableStepTimeout=300\n"
                           "NodeName=n[01-04]\n"
                           "PartitionName=batch Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::logged_error
