#include "parsers/scontrol/scontrol.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/base/error.hpp"
#include "model/base/text.hpp"
#include "model/releases/controller.hpp"

namespace slurmtopo {
namespace {

/// Features may hold any printable character, so squeue's columns end in a control character.
constexpr char squeue_separator = '\x1F';
constexpr std::array<std::string_view, 14> squeue_columns{
    "JobArrayID",   "State",         "Reason",          "Partition",  "NumNodes",
    "MaxNodes",     "Feature",       "ReqNodes",        "NodeList",   "tres-per-node",
    "tres-per-job", "tres-per-task", "tres-per-socket", "SegmentSize"};

std::string_view if_set(std::string_view value) {
  return value == "(null)" || value == "N/A" ? std::string_view{} : value;
}

std::optional<std::uint32_t> printed_count(std::string_view value) {
  const auto number = parse_decimal(value);
  return number ? std::optional(static_cast<std::uint32_t>(*number)) : std::nullopt;
}

Error unexpected_output(std::string_view command, std::string_view part) {
  return Error(fmt::format("cannot understand what '{}' printed: {}", command, quote(part)),
               "check that the command on PATH is Slurm's own");
}

template <class Visit>
void for_each_printed_field(std::string_view line, Visit visit) {
  for (const std::string_view word : split(line, white_space)) {
    const std::size_t equals = word.find('=');
    if (equals == std::string_view::npos) continue;
    visit(word.substr(0, equals), if_set(word.substr(equals + 1)));
  }
}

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
  if (key == "AvailableFeatures") node.features = value;
  if (key == "Gres") node.gres = value;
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

/// "gres:gpu:h100:2", "gres/gpu:h100=2" and "gres/gpu:h100" all ask for "gpu:h100".
void add_requested_gres(std::string_view tres, std::vector<std::string>& gres) {
  for (std::string_view item : split(tres)) {
    if (!item.starts_with("gres:") && !item.starts_with("gres/")) continue;
    item.remove_prefix(std::string_view("gres:").size());
    const std::size_t last = item.find_last_of(":=");
    if (last != std::string_view::npos) {
      const std::string_view count = item.substr(last + 1);
      const std::string_view digits = count.substr(0, count.find_last_not_of("kKmMgGtTpP") + 1);
      if (parse_decimal(digits)) item = item.substr(0, last);
    }
    if (std::ranges::find(gres, item) == gres.end()) gres.emplace_back(item);
  }
}

LiveJob parse_job_line(std::string_view line) {
  std::string_view rest = line;
  const auto column = [&rest] {
    const std::string_view text = rest.substr(0, rest.find(squeue_separator));
    rest.remove_prefix(std::min(rest.size(), text.size() + 1));
    return std::string(if_set(trim(text)));
  };
  if (std::cmp_less(std::ranges::count(line, squeue_separator), squeue_columns.size() - 1)) {
    throw unexpected_output("squeue", line);
  }
  LiveJob job{.id = column(), .state = column(), .reason = column(), .partitions = column()};
  job.min_nodes = std::max(printed_count(column()).value_or(1), 1U);
  job.max_nodes = std::max(printed_count(column()).value_or(1), job.min_nodes);
  job.constraint = column();
  job.required_nodes = column();
  job.nodes = column();
  for (int per = 0; per < 4; ++per) add_requested_gres(column(), job.gres);
  if (const auto segment = printed_count(column()); segment > 0U) job.segment = segment;
  return job;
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
  // From the reason on, lines hold free text.
  bool is_in_free_text = false;
  for (const std::string_view indented : split(output, "\n")) {
    const std::string_view line = trim(indented);
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string_view key = line.substr(0, equals);
    const std::string_view rest = line.substr(equals + 1);
    if (indented.starts_with("NodeName=")) {
      nodes.push_back({.name = std::string(rest.substr(0, rest.find(' ')))});
      is_in_free_text = false;
    }
    if (nodes.empty()) throw unexpected_output("scontrol show node", line);
    LiveNode& node = nodes.back();
    if (key == "Reason") node.reason = trim(rest.substr(0, rest.rfind(" [")));
    if (key == "Topology") node.topology = if_set(rest);
    is_in_free_text = is_in_free_text || key == "Reason" || key == "Comment" || key == "Extra";
    if (is_in_free_text || key == "OS") continue;
    for_each_printed_field(line, [&node](std::string_view name, std::string_view value) {
      take_node_field(node, name, value);
    });
  }
  return nodes;
}

std::vector<LivePartition> parse_live_partitions(std::string_view output) {
  std::vector<LivePartition> partitions;
  for (const std::string_view line : split(output, "\n")) {
    if (!line.starts_with("PartitionName=")) continue;
    LiveFields values = printed_fields(line);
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
  for (const std::string_view line : split(output, "\n")) {
    if (line.starts_with(' ')) continue;
    if (line.find('=') == std::string_view::npos) {
      throw unexpected_output("scontrol show topology", line);
    }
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

std::string squeue_format(Version version) {
  const bool has_segments = behaviour::squeue_prints_segments.holds_in(version);
  std::string format;
  for (const auto column :
       std::span(squeue_columns).first(squeue_columns.size() - (has_segments ? 0 : 1))) {
    format += fmt::format("{}{}:{}", format.empty() ? "" : ",", column, squeue_separator);
  }
  return format;
}

std::vector<LiveJob> parse_live_jobs(std::string_view output) {
  std::vector<LiveJob> jobs;
  for (const std::string_view line : split(output, "\n")) jobs.push_back(parse_job_line(line));
  return jobs;
}

}  // namespace slurmtopo
