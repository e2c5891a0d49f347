#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lint/engine/folded_findings.hpp"
#include "lint/engine/rule.hpp"
#include "lint/rules/config/shared/field_faults.hpp"
#include "model/cluster/plugins.hpp"
#include "model/releases/config.hpp"

namespace slurmtopo::lint::plugin_config {
namespace {

constexpr std::string_view hdf5 = "acct_gather_profile/hdf5";
constexpr std::string_view influxdb = "acct_gather_profile/influxdb";

const ConfFile* conf_named(const Cluster& cluster, std::string_view name) {
  const auto found = cluster.plugin_confs.find(name);
  return found == cluster.plugin_confs.end() ? nullptr : &found->second;
}

void check_owners(const Cluster& cluster, const ConfFile& conf, Report& report) {
  struct Owner {
    std::string_view key_prefix;
    std::string_view plugin;
  };
  constexpr auto owners = std::to_array<Owner>({
      {"EnergyIPMI", "acct_gather_energy/ipmi"},
      {"Energy", "acct_gather_energy/xcc"},
      {"InfinibandOFED", "acct_gather_interconnect/ofed"},
      {"InterconnectOFED", "acct_gather_interconnect/ofed"},
      {"ProfileHDF5", hdf5},
      {"ProfileInfluxDB", influxdb},
      {"Sysfs", "acct_gather_interconnect/sysfs"},
  });
  FoldedFindings findings;
  for (const Record& record : conf.records) {
    const Field& field = record.head();
    if (find_key(Section::acct_gather, field.key, cluster.release) == nullptr) continue;
    const auto owns = [&field](const Owner& owner) {
      return starts_with_ignoring_case(field.name, owner.key_prefix);
    };
    const auto is_loaded = [&](const Owner& owner) {
      return owns(owner) && loads_plugin(cluster, owner.plugin);
    };
    const auto* owner = std::ranges::find_if(owners, owns);
    if (owner == owners.end() || std::ranges::any_of(owners, is_loaded)) continue;
    findings.add({.span = field.name_span(),
                  .message = fmt::format("a key is for {}, which is not loaded", owner->plugin),
                  .help = "remove the line, or name the plugin in slurm.conf"});
  }
  findings.move_to(report);
}

void check_required_keys(const Cluster& cluster, const ConfFile* conf, Report& report) {
  struct Need {
    std::string_view plugin;
    Key key;
  };
  if (conf != nullptr && !conf->is_complete) return;
  for (const auto& [plugin, key] :
       {Need{hdf5, "ProfileHDF5Dir"}, Need{influxdb, "ProfileInfluxDBHost"},
        Need{influxdb, "ProfileInfluxDBDatabase"}}) {
    if (!loads_plugin(cluster, plugin) ||
        (conf != nullptr && Record{.fields = conf->fields}.find(key) != nullptr))
      continue;
    report.add({.span = cluster.setting("AcctGatherProfileType")->span,
                .message = fmt::format("{} needs {}", plugin, name_of(key)),
                .help = "set it in acct_gather.conf"});
  }
}

bool is_helper_feature(std::string_view name) {
  const auto is_allowed = [](char c) {
    return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'z') || c == '_' || c == '.' ||
           c == '=';
  };
  return !is_digit(name.front()) && name.front() != '.' && std::ranges::all_of(name, is_allowed);
}

void check_helpers(const Cluster& cluster, Report& report) {
  const ConfFile* conf = conf_named(cluster, "helpers.conf");
  if (conf == nullptr) {
    report.add({.span = cluster.setting("NodeFeaturesPlugins")->span,
                .message = "node_features/helpers needs helpers.conf",
                .help = "write the file beside slurm.conf, or remove the plugin"});
    return;
  }
  for (const Record& record : conf->records) {
    const Field* features = record.find("Feature");
    if (features == nullptr) continue;
    const bool takes_list = cluster.release.has(behaviour::helper_feature_lists);
    for (const std::string_view name : split(features->value, takes_list ? "," : "")) {
      if (is_helper_feature(name)) continue;
      report.add({.span = features->span_of(name),
                  .message = fmt::format("helpers.conf cannot take the feature {}", quote(name)),
                  .help = "start with a letter, and use only letters, digits, '_', '.' and '='"});
    }
  }
}

void check(const Cluster& cluster, Report& report) {
  if (!cluster.derived<FieldFaults>().knows_all_settings) return;
  const ConfFile* acct_gather = conf_named(cluster, "acct_gather.conf");
  if (acct_gather != nullptr) check_owners(cluster, *acct_gather, report);
  check_required_keys(cluster, acct_gather, report);
  if (loads_plugin(cluster, "node_features/helpers")) check_helpers(cluster, report);
}

}  // namespace

extern constinit const Rule rule{
    .id = "plugin-config",
    .level = Level::fatal,
    .summary = "A plugin's own file does not fit the plugins in slurm.conf.",
    .why =
        "The controller reads acct_gather.conf with the keys of the loaded plugins only, so a key "
        "for another plugin stops it. Some plugins also need a file or a key of their own.",
    .bad = {.slurm_conf = "NodeName=n[01-04]\n"
                          "PartitionName=batch Nodes=ALL Default=YES\n",
            .other_name = "acct_gather.conf",
            .other = "SysfsInterfaces=eth0\n"},
    .good = {.slurm_conf = "AcctGatherInterconnectType=acct_gather_interconnect/sysfs\n"
                           "NodeName=n[01-04]\n"
                           "PartitionName=batch Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::plugin_config
