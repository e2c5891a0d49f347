#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/cluster/cluster.hpp"

/// What holds in slurm.conf once the release's defaults are filled in.
namespace slurmtopo::lint {

/// The lines of slurm.conf that define no nodes, for `Cluster::derived`.
struct OtherRecords {
  explicit OtherRecords(const Cluster& cluster);
  std::vector<const Record*> all;
};

std::string_view select_plugin(const Cluster& cluster);
/// select/cons_tres, or its forerunner select/cons_res.
bool shares_nodes_by_resource(const Cluster& cluster);
bool has_multifactor_priority(const Cluster& cluster);
bool has_database(const Cluster& cluster);
/// Whether the nodes get their files from the controller, and so have none of their own.
bool is_configless(const Cluster& cluster);
/// PrologFlags=Contain, or a flag that implies it.
bool contains_jobs(const Cluster& cluster);

/// The last line of a file with this key, or null.
const Field* setting_in(const std::optional<ConfFile>& conf, Key key);
const Field* setting_in(const ConfFile& conf, Key key);
/// False where the field is null.
bool is_turned_on(const Field* field);

/// The text after `name` in a list such as SchedulerParameters, up to the next comma. As Slurm
/// does, it finds `name` in any case and in any place, so a name ends in its '='.
std::optional<std::string_view> parameter_in(std::string_view list, std::string_view name);

}  // namespace slurmtopo::lint
