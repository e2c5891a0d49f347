#include "model/cluster/corrections.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/number.hpp"
#include "model/cluster/settings.hpp"
#include "model/releases/config.hpp"

namespace slurmtopo {
namespace {

void set_number(Value& value, std::uint64_t number) {
  if (value.number() != number) value.text = std::to_string(number);
}

void keep_within(Value& value, std::uint64_t least, std::uint64_t most) {
  if (const auto number = value.number()) set_number(value, std::clamp(*number, least, most));
}

void add_words(Value& value, std::string_view words) {
  for (const std::string_view word : split(words)) {
    if (!has_word(value.text, word)) value.text.append(value.text.empty() ? "" : ",").append(word);
  }
}

/// common/read_config.c: _load_slurmctld_host
std::string controllers_by_old_keys(const Cluster& cluster) {
  const auto controller = [&cluster](Key host_key, Key address_key) {
    const std::string_view host = cluster.setting_value(host_key);
    const std::string_view address = cluster.setting_value(address_key);
    return address.empty() || address == host ? std::string(host)
                                              : fmt::format("{}({})", host, address);
  };
  const std::string backup = controller("BackupController", "BackupAddr");
  return controller("ControlMachine", "ControlAddr") + (backup.empty() ? "" : "; ") + backup;
}

/// common/read_config.c: _validate_and_set_defaults
void correct_setting_range(const Values& settings, Value& value) {
  const Key key = value.key;
  if (key == "JobRequeue") keep_within(value, 0, 1);
  if (key == "MinJobAge") keep_within(value, 2, unlimited);
  if (key == "MaxJobId") keep_within(value, 0, 0x03FF'FFFF);
  if (key == "MaxJobCount") {
    const std::uint64_t last = settings["MaxJobId"].number().value_or(0);
    const std::uint64_t first = settings["FirstJobId"].number().value_or(1);
    if (first <= last) keep_within(value, 0, last - first + 1);
  }
  // scontrol prints 0 where it is unset, and a 0 that is written becomes 60.
  if (key == "HealthCheckTimeout" && value.span().known() && value.number() == 0) value.text = "60";
  const std::uint64_t number = value.number().value_or(unlimited);

  if ((key == "SchedulerTimeSlice" && number < 5) ||
      (value.form == Form::memory && value.number() == unlimited) ||
      (key == "TreeWidth" && number == 0)) {
    value.text = traits_of(Section::global, key, *value.release).fallback;
  }
}

/// The same function.
void complete_setting(const Values& settings, Value& value) {
  const Cluster& cluster = settings.cluster();
  const Key key = value.key;
  if (key == "SlurmctldHost" && value.text.empty()) value.text = controllers_by_old_keys(cluster);
  if (key == "AccountingStorageTRES") {
    add_words(value, traits_of(Section::global, key, cluster.release).fallback);
  }
  if (key == "PropagateResourceLimits" && settings.find("PropagateResourceLimitsExcept") != nullptr)
    value.text.clear();
  if (key == "HealthCheckNodeState" && value.normal_form() == "cycle") add_words(value, "ANY");
  if (key == "TrackWCKey" && settings["AccountingStorageEnforce"].has("wckeys")) value.text = "YES";
  if (!cluster.release.has(behaviour::route_plugins)) {
    const bool routes = contains_ignoring_case(cluster.setting_value("RoutePlugin"), "tree");
    if (key == "TopologyParam" && routes) add_words(value, "RouteTree");
    if (key == "RoutePlugin") value.text = routes ? "route/tree" : "";
  }
  if (value.is_set()) return;
  if (key == "MaxNodeCount") set_number(value, cluster.node_count());
  if (key == "MaxDBDMsgs") {
    // plugins/accounting_storage/slurmdbd/slurmdbd_agent.c: slurmdbd_agent_config_setup
    const std::uint64_t queue =
        2 * settings["MaxJobCount"].number().value_or(0) + 4ULL * cluster.node_count();
    set_number(value, has_database(cluster) ? std::max<std::uint64_t>(queue, 10000) : 0);
  }
  if (key == "AccountingStoragePort" && has_database(cluster)) value.text = "6819";
  if (key == "SelectTypeParameters" && shares_nodes_by_resource(cluster))
    value.text = "CR_Core_Memory";
  if (key == "UnkillableStepTimeout" &&
      cluster.release.has(behaviour::unkillable_follows_messages)) {
    const std::uint64_t wait = settings["MessageTimeout"].number().value_or(0);
    set_number(value,
               std::clamp<std::uint64_t>(5 * std::min<std::uint64_t>(wait, 0xFFFF), 60, 0xFFFF));
  }
}

std::string sharing_text(const Sharing& sharing) {
  switch (sharing.mode) {
    case Sharing::Mode::no: return "NO";
    case Sharing::Mode::whole_nodes: return "EXCLUSIVE";
    case Sharing::Mode::on_request: return fmt::format("YES:{}", sharing.jobs);
    case Sharing::Mode::forced: break;
  }
  return fmt::format("FORCE:{}", sharing.jobs);
}

void correct_sharing(const Sharing& sharing, Value& value) {
  if (value.key == "OverSubscribe") value.text = sharing_text(sharing);
  if (value.key == "ExclusiveUser") set_number(value, sharing.is_by_user ? 1 : 0);
  if (value.key == "ExclusiveTopo") set_number(value, sharing.is_by_topology ? 1 : 0);
  if (value.key != "Exclusive") return;
  value.text = sharing.is_by_user ? "USER" : "NO";
  if (sharing.mode == Sharing::Mode::whole_nodes) value.text = "NODE";
  if (sharing.is_by_topology) value.text = "TOPO";
}

}  // namespace

void correct_setting(const Values& settings, Value& value) {
  correct_setting_range(settings, value);
  complete_setting(settings, value);
}

/// common/read_config.c: _parse_nodename
void correct_node(const Cluster& cluster, const NodeKind& kind, Value& value) {
  const CpuLayout& layout = kind.layout;
  const Key key = value.key;
  if (key == "Boards") set_number(value, layout.boards);
  if (key == "Sockets") set_number(value, layout.sockets);
  if (key == "SocketsPerBoard") set_number(value, layout.sockets / layout.boards);
  if (key == "CoresPerSocket") set_number(value, layout.cores_per_socket);
  if (key == "ThreadsPerCore") set_number(value, layout.threads_per_core);
  if (key == "CPUs") set_number(value, layout.cpus);
  if (key == "Weight") set_number(value, kind.weight);
  if (key == "CoreSpecCount" && value.number() >= layout.cores()) value.text = "1";
  const auto suspends = [](const Partition& each) {
    return each.entry.find("SuspendTime") != nullptr;
  };
  if (key == "SuspendTime" && !value.is_set() && std::ranges::none_of(cluster.partitions, suspends))
    value.text = Values(cluster)[key].text;
  if (key == "MemSpecLimit") set_number(value, kind.real_memory - kind.job_memory);
}

/// common/read_config.c: _parse_partitionname; slurmctld/read_config.c:
/// _build_single_partitionline_info
void correct_partition(const Values& values, const Partition& partition, Value& value) {
  const Cluster& cluster = values.cluster();
  const Key key = value.key;
  if (key.is_any_of({"OverSubscribe", "Exclusive", "ExclusiveUser", "ExclusiveTopo"})) {
    correct_sharing(sharing_of(cluster, partition), value);
  }
  if (key == "State") value.text = to_string(partition.state);
  if (key == "Default" && value.is_on() && default_partition(cluster) != &partition)
    value.text = "NO";
  if (key == "DefaultTime" && value.number() > values["MaxTime"].number().value_or(unlimited))
    value.text.clear();
  if ((key == "AllowGroups" || key == "AllocNodes") && equal_ignoring_case(value.text, "ALL"))
    value.text = "ALL";
  if (key.is_any_of({"DisableRootJobs", "PreemptMode"}) && !value.is_set()) {
    value.text = Values(cluster)[key].text;
  }
  if (key == "SelectTypeParameters") {
    for (const std::string_view unit :
         {"CR_Core_Memory", "CR_Core", "CR_Socket_Memory", "CR_Socket"}) {
      if (!starts_with_ignoring_case(value.text, unit)) continue;
      value.text = unit;
      break;
    }
  }
  const bool keeps_gang =
      value.is_set() && cluster.release.has(behaviour::partition_preempt_mode_is_checked);
  if (key == "PreemptMode" && value.has("GANG") && !keeps_gang) {
    // It is the cluster's alone.
    auto words = value.words();
    words.erase("gang");
    value.text = words.empty() ? "OFF" : fmt::to_string(fmt::join(words, ","));
  }
}

}  // namespace slurmtopo
