#include "model/jobs/resources/node_classes.hpp"

#include <numeric>
#include <utility>

#include "model/base/number.hpp"
#include "model/base/text.hpp"
#include "model/cluster/values.hpp"
#include "model/gpu/node_gres.hpp"

namespace slurmtopo::jobs {
namespace {

/// Far above any real amount, and low enough to add up over all nodes.
Count bounded(std::uint64_t amount) {
  return static_cast<Count>(std::min<std::uint64_t>(amount, std::uint64_t{1} << 42U));
}

void take_cores(const CpuSet& cpus, Room& room) {
  Count last = -1;
  for (const Count cpu : cpus) {
    const Count core = cpu / room.threads;
    const Count socket = core / room.cores_per_socket;
    if (socket >= room.sockets()) return;
    if (std::exchange(last, core) != core && room.free_cores[socket] > 0) --room.free_cores[socket];
  }
}

/// Follows `_build_node_spec_bitmap` and `_select_spec_cores` in common/node_conf.c.
void set_aside_special_cores(const Values& values, Room& room) {
  NodeSetUnion listed;
  const Value list = values["CPUSpecList"];
  for (const std::string_view range : split(list.text)) {
    const auto bound = [](std::string_view text) {
      return static_cast<NodeId>(std::clamp<Count>(leading_integer(text), 0, most_cpus));
    };
    const NodeId last = bound(range.substr(range.find('-') + 1));
    if (bound(range) <= last) listed.add(CpuSet(CpuSet::Run{bound(range), last + 1}));
  }
  take_cores(listed.result(), room);
  const Count count = bounded(values["CoreSpecCount"].number().value_or(0));
  for (Count core = 0; core < std::min(count, room.sockets() * room.cores_per_socket); ++core) {
    --room.free_cores[room.sockets() - 1 - (core % room.sockets())];
  }
}

Room idle_room(const Rules& rules, const NodeKind& kind) {
  const Cluster& cluster = *rules.cluster;
  const CpuLayout& layout = kind.layout;
  Room room{.cores_per_socket = std::clamp(layout.cores_per_socket, 1U, most_cpus),
            .threads = std::clamp(layout.threads_per_core, 1U, most_cpus),
            .cpus = layout.cpus,
            .real_memory = bounded(kind.real_memory),
            .free_memory = bounded(kind.job_memory)};
  room.cpus_per_core = layout.cpus == layout.cores() ? 1 : room.threads;
  room.free_cores.assign(std::clamp(layout.sockets, 1U, most_cpus), room.cores_per_socket);
  // A cluster may have a kind for each node, and most set none of these keys.
  const Values values(cluster, kind);
  const auto amount = [&values](Key key) {
    return values.find(key) != nullptr ? bounded(values[key].number().value_or(0)) : 0;
  };
  room.disk = amount("TmpDisk");
  if (rules.may_bind_gpus) room.cores_per_gpu = amount("RestrictedCoresPerGPU");
  if (values.find("CoreSpecCount") != nullptr || values.find("CPUSpecList") != nullptr) {
    set_aside_special_cores(values, room);
  }
  for (const Gres& gres : cluster.derived<NodeGres>().of(kind)) {
    room.free_gres.push_back({gres.name, gres.type, bounded(gres.count),
                              !contains_ignoring_case(gres.text, "no_consume")});
  }
  return room;
}

void take_gres(const CountedName& used, Room& room) {
  Count left = used.count;
  for (GresCount& gres : room.free_gres) {
    if (gres.name != used.name || !gres.is_consumed) continue;
    if (!used.type.empty() && gres.type != used.type) continue;
    const Count taken = std::min(left, gres.count);
    gres.count -= taken;
    left -= taken;
  }
}

Count count_free_cores(const Room& room) {
  return std::reduce(room.free_cores.begin(), room.free_cores.end());
}

void occupy(const Allocation& job, const PartitionRules* partition, Room& room) {
  const Count before = count_free_cores(room);
  take_cores(job.cpus, room);
  Count left = job.cpus.empty() ? divide_up(job.cpu_count, room.cpus_per_core) : 0;
  for (Count& free : room.free_cores) {
    const Count taken = std::min(left, free);
    free -= taken;
    left -= taken;
  }
  if (partition != nullptr && partition->most_cpus_per_node.value != no_limit) {
    room.cores_in_use[partition->partition] += before - count_free_cores(room);
  }
  room.free_memory -= std::min(job.memory, room.free_memory);
  room.has_memory_in_use |= job.memory > 0;
  for (const CountedName& used : job.gres) take_gres(used, room);
}

}  // namespace

NodeClasses::NodeClasses(const Rules& rules, const State& state) {
  const Cluster& cluster = *rules.cluster;
  std::vector<std::uint32_t> of_kind;
  of_kind.reserve(cluster.node_kinds.size());
  for (const NodeKind& kind : cluster.node_kinds) {
    of_kind.push_back(class_of(idle_room(rules, kind), std::nullopt));
  }
  for (const NodeLine& line : cluster.node_lines) {
    if (line.nodes.end > line.nodes.begin)
      extend(idle_, {line.nodes.end, of_kind[line.kind], cluster.node_kinds[line.kind].weight});
  }
  if (!state.allocations.empty()) add_busy_nodes(rules, state);
}

void NodeClasses::extend(std::vector<Piece>& pieces, Piece piece) {
  if (!pieces.empty() && pieces.back().index == piece.index && pieces.back().weight == piece.weight)
    pieces.pop_back();
  pieces.push_back(piece);
}

std::uint32_t NodeClasses::class_of(Room room, std::optional<std::uint32_t> idle) {
  const auto next = static_cast<std::uint32_t>(classes_.size());
  const auto [entry, is_new] = indexes_.try_emplace({std::move(room), idle}, next);
  if (is_new) classes_.push_back({&entry->first.first, idle.value_or(next)});
  return entry->second;
}

void NodeClasses::add_busy_nodes(const Rules& rules, const State& state) {
  const NodeSet all = rules.cluster->all_nodes();
  std::vector<std::uint32_t> of_node;
  divide(all, true, [&](NodeSet::Run run, Piece piece) { of_node.resize(run.end, piece.index); });
  for (const Allocation& job : state.allocations) {
    const PartitionRules* partition = rules.partition(job.partition);
    // The nodes of a job are mostly alike, before and after.
    std::optional<std::pair<std::uint32_t, std::uint32_t>> step;
    for (const NodeId node : job.nodes& all) {
      if (!step || step->first != of_node[node]) {
        const NodeClass before = classes_[of_node[node]];
        Room room = *before.room;
        occupy(job, partition, room);
        step = {of_node[node], class_of(std::move(room), before.idle)};
      }
      of_node[node] = step->second;
    }
  }
  for (const NodeId node : all)
    extend(busy_, {node + 1, of_node[node], rules.cluster->kind_of(node).weight});
}

}  // namespace slurmtopo::jobs
