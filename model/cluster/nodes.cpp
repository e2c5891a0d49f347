#include "model/cluster/nodes.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace slurmtopo {
namespace {

constexpr std::array<std::string_view, 4> partition_states{"UP", "DOWN", "DRAIN", "INACTIVE"};

}  // namespace

/// common/node_conf.c: state_str2int
std::optional<NodeState> parse_node_state(std::string_view word) {
  const std::string text = to_lower(word);
  if (text.starts_with("cloud")) return NodeState::cloud;
  if (text.starts_with("external")) return NodeState::external;
  if (text.starts_with("drain")) return NodeState::drained;
  if (text.starts_with("fail")) return NodeState::failing;
  if (text == "down") return NodeState::down;
  if (text == "future") return NodeState::future;
  const bool serves = text == "unknown" || text == "idle" || text == "allocated" || text == "mixed";
  return serves ? std::optional(NodeState::in_service) : std::nullopt;
}

/// common/read_config.c: _parse_nodename
CpuLayout cpu_layout_of(const Entry& entry) {
  const auto count = [&entry](Key key) -> std::optional<std::uint32_t> {
    const auto number = number_of(entry.find(key));
    if (!number) return std::nullopt;
    return std::max<std::uint32_t>(static_cast<std::uint16_t>(*number), 1);
  };
  const auto cpus = entry.find("CPUs") != nullptr ? count("CPUs") : count("Procs");
  CpuLayout layout{.boards = count("Boards").value_or(1),
                   .cores_per_socket = count("CoresPerSocket").value_or(1),
                   .threads_per_core = count("ThreadsPerCore").value_or(1)};
  const std::uint32_t per_socket = layout.cores_per_socket * layout.threads_per_core;
  if (const auto per_board = count("SocketsPerBoard")) {
    layout.sockets = layout.boards * *per_board;
  } else if (const auto sockets = count("Sockets")) {
    layout.sockets = *sockets;
  } else {
    layout.sockets = cpus && *cpus % per_socket == 0 ? *cpus / per_socket : layout.boards;
  }
  if (layout.sockets < layout.boards) layout.boards = 1;
  const bool cpus_fit = cpus && (*cpus == layout.sockets || *cpus == layout.cores());
  layout.cpus = cpus_fit ? *cpus : layout.sockets * per_socket;
  return layout;
}

NodeKind::NodeKind(const Entry& line)
    : entry(line),
      layout(cpu_layout_of(line)),
      real_memory(number_of(line.find("RealMemory")).value_or(1)),
      job_memory(real_memory),
      weight(static_cast<std::uint32_t>(
          std::min<std::uint64_t>(number_of(line.find("Weight")).value_or(1),
                                  std::numeric_limits<std::uint32_t>::max() - 1))) {
  if (const auto kept = number_of(line.find("MemSpecLimit")); kept < real_memory)
    job_memory -= kept.value_or(0);
  if (const Field* field = line.find("State"))
    state = parse_node_state(field->value).value_or(state);
  if (const Field* field = features_field()) features = split(field->value);
}

const Field* NodeKind::features_field() const {
  static const Alias& alias = *std::ranges::find(key_aliases(), Key("Features"), &Alias::key);
  return choose(alias, entry.find(alias.key), entry.find(alias.name), &entry);
}

const Field* choose(const Alias& alias, const Field* of_key, const Field* of_alias,
                    const Entry* line) {
  if (of_key == nullptr || of_alias == nullptr) return of_key != nullptr ? of_key : of_alias;
  if (alias.winner == Alias::Winner::alias_unless_inherited && line != nullptr &&
      line->record->find(alias.name) == nullptr && line->record->find(alias.key) != nullptr) {
    return of_key;
  }
  return alias.winner == Alias::Winner::key ? of_key : of_alias;
}

/// common/read_config.c: _parse_partitionname
PartitionState parse_partition_state(std::string_view word) {
  const auto* state = std::ranges::find_if(partition_states, [word](std::string_view name) {
    return starts_with_ignoring_case(word, name);
  });
  return state == partition_states.end()
             ? PartitionState::up
             : static_cast<PartitionState>(state - partition_states.begin());
}

std::string_view to_string(PartitionState state) {
  return partition_states.at(static_cast<std::size_t>(state));
}

}  // namespace slurmtopo
