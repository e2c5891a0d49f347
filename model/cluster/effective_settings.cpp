#include "model/cluster/effective_settings.hpp"

#include <algorithm>

#include "model/base/number.hpp"
#include "model/releases/config.hpp"

namespace slurmtopo::lint {

OtherRecords::OtherRecords(const Cluster& cluster) {
  if (!cluster.slurm_conf) return;
  auto line = cluster.node_lines.begin();
  for (const Record& record : cluster.slurm_conf->records) {
    if (line != cluster.node_lines.end() && line->entry.record == &record) {
      ++line;
    } else {
      all.push_back(&record);
    }
  }
}

std::string_view select_plugin(const Cluster& cluster) {
  if (const Field* type = cluster.setting("SelectType")) return type->value;
  return cluster.release.has(behaviour::cons_tres_and_multifactor_by_default) ? "select/cons_tres"
                                                                              : "select/linear";
}

bool shares_nodes_by_resource(const Cluster& cluster) {
  const std::string_view plugin = select_plugin(cluster);
  return plugin.ends_with("cons_tres") || plugin.ends_with("cons_res");
}

bool has_multifactor_priority(const Cluster& cluster) {
  if (const Field* type = cluster.setting("PriorityType"))
    return type->value.ends_with("multifactor");
  return cluster.release.has(behaviour::cons_tres_and_multifactor_by_default);
}

bool has_database(const Cluster& cluster) {
  // A misspelt name is a mistake of its own.
  const std::string_view type = cluster.setting_value("AccountingStorageType");
  return !type.empty() && !contains_ignoring_case(type, "none");
}

bool is_configless(const Cluster& cluster) {
  return contains_ignoring_case(cluster.setting_value("SlurmctldParameters"), "enable_configless");
}

bool contains_jobs(const Cluster& cluster) {
  const std::string_view flags = cluster.setting_value("PrologFlags");
  return has_word(flags, "Contain") || has_word(flags, "X11") || has_word(flags, "RunInJob");
}

const Field* setting_in(const std::optional<ConfFile>& conf, Key key) {
  return conf ? setting_in(*conf, key) : nullptr;
}

const Field* setting_in(const ConfFile& conf, Key key) {
  return Record{.fields = conf.fields}.find(key);
}

bool is_turned_on(const Field* field) {
  return field != nullptr && parse_slurm_boolean(field->value).value_or(false);
}

std::optional<std::string_view> parameter_in(std::string_view list, std::string_view name) {
  const std::size_t at = to_lower(list).find(to_lower(name));
  if (at == std::string::npos) return std::nullopt;
  const std::string_view rest = list.substr(at + name.size());
  return rest.substr(0, rest.find(','));
}

}  // namespace slurmtopo::lint
