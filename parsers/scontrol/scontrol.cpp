#include "parsers/scontrol/scontrol.hpp"

#include <algorithm>

#include "model/base/error.hpp"
#include "model/base/text.hpp"
#include "parsers/scontrol/printed.hpp"

namespace slurmtopo {
namespace {

LiveFields printed_fields(std::string_view line) {
  LiveFields fields;
  for_each_printed_field(line, [&fields](std::string_view name, std::string_view value) {
    fields.emplace(Key(name), value);
  });
  return fields;
}

/// `JobDefaults` lists the keys that slurm.conf gives one by one.
void spread_job_defaults(LiveFields& fields) {
  const std::string list(live_value(fields, Key(std::string_view("JobDefaults"))));
  for (const std::string_view item : split(list)) fields.merge(printed_fields(item));
}

TopologyKind kind_named(std::string_view name) {
  using enum TopologyKind;
  for (const auto kind : {tree, block, ring, torus3d}) {
    if (name == to_string(kind)) return kind;
  }
  return flat;
}

void take_node_field(LiveNode& node, std::string_view key, std::string_view value) {
  if (key == "State" && node.state.empty()) node.state = value;
  if (key == "NodeName" && node.name.empty()) node.name = value;
  if (key == "CPUAlloc") node.allocated_cpus = printed_count(value).value_or(0);
  if (key == "AllocMem") node.allocated_memory = parse_decimal(value).value_or(0);
  if (key == "TmpDisk") node.tmp_disk = parse_decimal(value).value_or(0);
  if (key == "CoreSpecCount") node.system_cores = printed_count(value).value_or(0);
  if (key == "CPUSpecList") node.system_cpus = value;
  if (key == "MemSpecLimit") node.system_memory = parse_decimal(value).value_or(0);
  if (key == "Owner") node.owner = value.substr(0, value.find('('));
  if (key == "NodeHostName") node.host = value;
  if (key == "NodeAddr") node.address = value;
  if (key == "Weight") node.weight = printed_count(value).value_or(1);
  if (key == "CPUTot") node.layout.cpus = printed_count(value).value_or(1);
  if (key == "Boards") node.layout.boards = printed_count(value).value_or(1);
  if (key == "Sockets") node.layout.sockets = printed_count(value).value_or(1);
  if (key == "CoresPerSocket") node.layout.cores_per_socket = printed_count(value).value_or(1);
  if (key == "ThreadsPerCore") node.layout.threads_per_core = printed_count(value).value_or(1);
  if (key == "RealMemory") node.real_memory = parse_decimal(value).value_or(1);
  if (key == "SlurmdStartTime") node.has_registered = value != "None" && value != "Unknown";
}

void take_node_line(LiveNode& node, std::string_view line) {
  const std::size_t equals = line.find('=');
  const std::string_view key = line.substr(0, equals);
  const std::string_view rest = if_set(trim(line.substr(equals + 1)));
  // These have a line to themselves, and may hold anything.
  if (key == "AvailableFeatures") {
    node.features = rest;
  } else if (key == "Gres") {
    node.gres = rest;
  } else if (key == "GresUsed") {
    node.allocated_gres = printed_counts(rest);
  } else if (key != "ActiveFeatures" && key != "OS") {
    for_each_printed_field(line, [&node](std::string_view name, std::string_view value) {
      take_node_field(node, name, value);
    });
  }
}

LiveNode parse_node(std::string_view record) {
  LiveNode node;
  // From the reason on, lines hold free text.
  bool is_in_free_text = false;
  for (const std::string_view line : printed_lines(record)) {
    const std::string_view key = line.substr(0, line.find('='));
    if (key.size() == line.size()) continue;
    const std::string_view rest = trim(line.substr(key.size() + 1));
    if (key == "Reason" && !is_in_free_text) node.reason = trim(rest.substr(0, rest.rfind(" [")));
    if (key == "Topology") node.topology = if_set(rest);
    is_in_free_text = is_in_free_text || key == "Reason" || key == "Comment" || key == "Extra";
    if (!is_in_free_text) take_node_line(node, line);
  }
  return node;
}

void take_reservation_field(LiveReservation& reservation, std::string_view key,
                            std::string_view value) {
  if (key == "ReservationName") reservation.name = value;
  if (key == "StartTime") reservation.start_time = printed_time(value).value_or(0);
  if (key == "EndTime") reservation.end_time = printed_time(value).value_or(0);
  if (key == "Nodes") reservation.nodes = value;
  if (key == "CoreCnt") reservation.core_count = printed_count(value).value_or(0);
  if (key == "PartitionName") reservation.partition = value;
  if (key == "NodeName") reservation.cores.push_back({.node = std::string(value)});
  if (key == "CoreIDs" && !reservation.cores.empty()) reservation.cores.back().ids = value;
  if (key == "Licenses") reservation.licenses = printed_counts(value);
  if (key == "State") reservation.is_active = value == "ACTIVE";
  if (key != "Flags") return;
  for (const std::string_view flag : split(value)) reservation.flags.emplace_back(flag);
}

LiveReservation parse_reservation(std::string_view record) {
  LiveReservation reservation;
  record = record.substr(0, record.find("\n   Comment="));
  for_each_printed_field(record, [&](std::string_view key, std::string_view value) {
    take_reservation_field(reservation, key, value);
  });
  if (reservation.start_time == 0) throw unexpected_output("scontrol show reservation", record);
  return reservation;
}

LiveLicense parse_license(std::string_view record) {
  LiveLicense license;
  for_each_printed_field(record, [&license](std::string_view key, std::string_view value) {
    if (key == "LicenseName") license.name = value;
    if (key == "Total") license.total = parse_decimal(value).value_or(0);
    if (key == "Used") license.used = parse_decimal(value).value_or(0);
    if (key == "Remote") license.is_remote = value == "yes";
  });
  return license;
}

}  // namespace

LiveConfig parse_live_config(std::string_view output) {
  LiveConfig config;
  std::optional<Version> version;
  for (const std::string_view line : split(output, "\n")) {
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string_view name = trim(line.substr(0, equals));
    const std::string_view value = if_set(trim(line.substr(equals + 1)));
    if (name == "SLURM_VERSION") version = parse_version(value);
    if (name == "HASH_VAL") config.hash = value;
    if (name == "BOOT_TIME") config.boot_time = value;
    if (name == "SLURM_CONF") config.slurm_conf = value;
    // Epilog[0] and Epilog[1] are one key.
    const auto [entry, is_new] = config.values.emplace(Key(name.substr(0, name.find('['))), value);
    if (!is_new && name.ends_with(']')) entry->second.append("\n").append(value);
  }
  spread_job_defaults(config.values);

  if (!version) throw unexpected_output("scontrol show config", output);
  config.version = *version;
  const std::string_view plugin = live_value(config.values, "TopologyPlugin");
  config.plugin = kind_named(plugin.substr(plugin.rfind('/') + 1));
  config.runs_deployed_slurm_conf = config.hash == "Match";
  return config;
}

std::vector<LiveNode> parse_live_nodes(std::string_view output) {
  std::vector<LiveNode> nodes;
  std::string_view last;
  for (const std::string_view record :
       printed_records("scontrol show node", output, {"NodeName="})) {
    // A comment may hold a line that starts like a node.
    const bool is_node = record.find(" State=") != std::string_view::npos &&
                         (last.empty() || last.ends_with("\n\n"));
    if (!is_node && nodes.empty()) throw unexpected_output("scontrol show node", record);
    if (is_node) nodes.push_back(parse_node(record));
    last = record;
  }
  return nodes;
}

std::vector<LivePartition> parse_live_partitions(std::string_view output) {
  std::vector<LivePartition> partitions;
  for (const std::string_view record :
       printed_records("scontrol show partition", output, {"PartitionName="})) {
    LiveFields values = printed_fields(record);
    spread_job_defaults(values);
    partitions.push_back({values["PartitionName"], values["Nodes"], std::move(values)});
  }
  return partitions;
}

std::vector<LiveTopology> parse_live_topology_list(std::string_view output) {
  std::vector<LiveTopology> topologies;
  bool is_yaml = false;
  // Slurm writes every key of a topology at one depth, and the types not in use as {} or false.
  for (const std::string_view line : split(output, "\n")) {
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos || colon < 3 || line[2] == ' ' || line[2] == '-') continue;
    const std::string_view key = line.substr(2, colon - 2);
    std::string_view value = trim(line.substr(colon + 1));
    if (line.starts_with("- ")) topologies.push_back({.format = TopologyFormat::yaml});
    if (topologies.empty()) throw unexpected_output("scontrol show topoconf", line);
    if (key == "topology") {
      if (value.starts_with('\'') || value.starts_with('"')) {
        value = value.substr(1, value.size() - 2);
      }
      topologies.back().name = value;
    } else if (key == "cluster_default") {
      topologies.back().is_default = value == "true";
    } else if (value != "{}" && value != "false") {
      topologies.back().kind = kind_named(key);
      is_yaml = true;
    }
  }
  // For topology.conf it prints one topology of no type.
  return is_yaml ? topologies : std::vector<LiveTopology>{};
}

void parse_live_units(std::string_view output, LiveTopology& topology) {
  auto& sizes = topology.block_sizes;
  for (const std::string_view line : printed_records(
           "scontrol show topology", output,
           {"BlockName=", "AggregatedBlock=", "SwitchName=", "RingName=", "TorusName="})) {
    LiveFields values = printed_fields(line);
    const auto size = printed_count(values[Key(std::string_view("BlockSize"))]);
    if (size && std::ranges::find(sizes, *size) == sizes.end()) sizes.push_back(*size);
    const std::string_view head = line.substr(0, line.find('='));
    if (head == "AggregatedBlock") continue;
    topology.units.push_back({.name = std::move(values[Key(head)]),
                              .nodes = std::move(values["Nodes"]),
                              .children = std::move(values["Switches"]),
                              .link_speed = printed_count(values["LinkSpeed"])});
  }
  std::ranges::sort(sizes);
}

std::vector<LiveReservation> parse_live_reservations(std::string_view output) {
  std::vector<LiveReservation> reservations;
  for (const std::string_view record :
       printed_records("scontrol show reservation", output, {"ReservationName="})) {
    // A comment may hold a line that starts like a reservation.
    if (reservations.empty() || record.find("\n   Nodes=") != std::string_view::npos) {
      reservations.push_back(parse_reservation(record));
    }
  }
  return reservations;
}

std::vector<LiveLicense> parse_live_licenses(std::string_view output) {
  std::vector<LiveLicense> licenses;
  for (const std::string_view record :
       printed_records("scontrol show licenses", output, {"LicenseName="})) {
    licenses.push_back(parse_license(record));
  }
  return licenses;
}

}  // namespace slurmtopo
