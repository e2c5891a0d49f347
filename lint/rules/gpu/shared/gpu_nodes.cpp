#include "lint/rules/gpu/shared/gpu_nodes.hpp"

#include <algorithm>

#include "model/cluster/memory_index.hpp"
#include "model/gpu/gpu_model.hpp"
#include "parsers/gres/gres_setups.hpp"
#include "parsers/hardware/index_list.hpp"

namespace slurmtopo::lint {
namespace {

bool looks_like_cpu_partition(const GpuPartitions::Item& item) {
  const Entry& entry = item.partition->entry;
  const Text& name = item.partition->name;
  const std::string plain = plain_spelling(name.value);
  if (contains_ignoring_case(plain, "nogpu") || contains_ignoring_case(plain, "nongpu"))
    return true;
  if (contains_ignoring_case(name.value, "gpu")) return false;
  if (contains_ignoring_case(name.value, "cpu")) return true;
  const std::string_view model = item.shares.front().setup->supply("gpu")->wanted.front().type;
  return entry.find("MaxCPUsPerNode") != nullptr && entry.record->find("DefCpuPerGPU") == nullptr &&
         entry.record->find("DefMemPerGPU") == nullptr &&
         (model.empty() || !contains_ignoring_case(name.value, model));
}

/// Nodes in a row that have GPUs and one setup.
struct GpuStretch {
  NodeSet::Run nodes;
  const GresSetup* setup = nullptr;
};

std::vector<GpuStretch> gpu_stretches(const Cluster& cluster) {
  std::vector<GpuStretch> stretches;
  for (const GresSetup& setup : cluster.derived<GresSetups>().all) {
    if (setup.gpus() == 0) continue;
    for (const NodeSet::Run run : setup.nodes.runs()) stretches.push_back({run, &setup});
  }
  std::ranges::sort(stretches, {}, &GpuStretch::nodes);
  return stretches;
}

std::vector<GpuPartitions::Share> gpu_shares(const NodeSet& nodes,
                                             std::span<const GpuStretch> stretches,
                                             const MemoryIndex& memory) {
  std::map<const GresSetup*, GpuPartitions::Share> by_setup;
  GpuPartitions::Share* share = nullptr;
  for (const NodeSet::Run run : nodes.runs()) {
    auto stretch = std::ranges::upper_bound(stretches, run.begin, {},
                                            [](const GpuStretch& each) { return each.nodes.end; });
    for (; stretch != stretches.end() && stretch->nodes.begin < run.end; ++stretch) {
      if (share == nullptr || share->setup != stretch->setup) share = &by_setup[stretch->setup];
      share->setup = stretch->setup;
      const NodeSet::Run part{std::max(run.begin, stretch->nodes.begin),
                              std::min(run.end, stretch->nodes.end)};
      share->least_memory = std::min(share->least_memory, memory.of(part).least);
      share->nodes.add(part);
    }
  }
  std::vector<GpuPartitions::Share> shares;
  shares.reserve(by_setup.size());
  for (auto& [setup, each] : by_setup) shares.push_back(std::move(each));
  return shares;
}

void mark_cpu_partitions(std::vector<GpuPartitions::Item>& items) {
  if (std::ranges::none_of(items, looks_like_cpu_partition)) return;
  NodeSetUnion others;
  for (const auto& item : items) {
    if (!looks_like_cpu_partition(item)) others.add(item.partition->nodes.defined);
  }
  const NodeSet in_others = others.result();
  const auto is_shared = [&in_others](const GpuPartitions::Share& share) {
    return !(share.nodes & in_others).empty();
  };
  for (auto& item : items) {
    item.is_for_cpus =
        looks_like_cpu_partition(item) && std::ranges::any_of(item.shares, is_shared);
  }
}

}  // namespace

std::vector<GpuGroup> configured_gpu_groups(const GresSetup& setup) {
  std::vector<GpuGroup> groups;
  if (const GresSupply* gpus = setup.supply("gpu")) {
    for (const auto& [line, count] : gpus->used) {
      if (line->cores_field != nullptr && lies_below(line->cores, setup.layout.cores())) {
        groups.push_back({line->cores, count});
      }
    }
  }
  return groups.empty() && setup.detector != nullptr ? captured_gpu_groups(setup) : groups;
}

std::vector<GpuGroup> captured_gpu_groups(const GresSetup& setup) {
  std::vector<GpuGroup> groups;
  if (setup.affinity.cores.size() != setup.gpus()) return groups;
  for (const CoreSet& cores : setup.affinity.cores) groups.push_back({cores});
  return groups;
}

CoreSet system_cores(const Cluster& cluster, const GresSetup& setup) {
  const CpuLayout& layout = setup.layout;
  NodeSetUnion cores;
  if (const Field* list = setup.find("CpuSpecList")) {
    for (const std::uint32_t cpu : parse_index_list(list->value).value_or(CpuSet{})) {
      cores.add(cpu / cpus_per_core(layout));
    }
    return cores.result() & all_cores(layout);
  }
  // They are taken from the sockets in turn, from the last core back.
  const std::uint64_t asked =
      Values(cluster, cluster.node_kinds[setup.node_line->kind])["CoreSpecCount"].number().value_or(
          0);
  const auto count =
      std::ranges::min(std::array<std::uint64_t, 3>{asked, layout.cores(), most_cpus});
  const bool from_first = Values(cluster)["SchedulerParameters"].has("spec_cores_first");
  for (std::uint32_t turn = 0; turn < count; ++turn) {
    const std::uint32_t core =
        turn % layout.sockets * layout.cores_per_socket + turn / layout.sockets;
    cores.add(from_first ? core : layout.cores() - 1 - core);
  }
  return cores.result();
}

std::optional<CoreSet> cores_set_aside(std::span<const GpuGroup> groups, const CoreSet& taken,
                                       std::uint64_t per_gpu) {
  CoreSet restricted;
  for (const GpuGroup& group : groups) {
    const CoreSet free = group.cores - taken - restricted;
    if (per_gpu > free.size() / group.gpus) return std::nullopt;
    auto needed = static_cast<std::uint32_t>(per_gpu * group.gpus);
    for (const auto [begin, end] : free.runs()) {
      const std::uint32_t size = std::min(needed, end - begin);
      restricted.add(CoreSet::Run{begin, begin + size});
      needed -= size;
    }
  }
  return restricted;
}

std::uint64_t most_cores_per_gpu(std::span<const GpuGroup> groups, const CoreSet& taken,
                                 std::uint64_t limit) {
  for (const GpuGroup& group : groups) limit = std::min(limit, group.cores.size() / group.gpus);
  while (limit > 0 && !cores_set_aside(groups, taken, limit)) --limit;
  return limit;
}

std::uint32_t cpus_per_core(const CpuLayout& layout) {
  return std::max<std::uint32_t>(layout.cpus / std::max(layout.cores(), 1U), 1);
}

std::uint64_t job_cpus(const Cluster& cluster, const GresSetup& setup) {
  const std::uint32_t kept = system_cores(cluster, setup).size() * cpus_per_core(setup.layout);
  return setup.layout.cpus - std::min(kept, setup.layout.cpus);
}

GpuPartitions::GpuPartitions(const Cluster& cluster) {
  const std::vector<GpuStretch> stretches = gpu_stretches(cluster);
  if (stretches.empty()) return;
  for (const Partition& partition : cluster.partitions) {
    const auto [known, is_new] = shares_.try_emplace(partition.nodes.defined);
    if (is_new) known->second = gpu_shares(known->first, stretches, cluster.derived<MemoryIndex>());
    if (!known->second.empty()) all.push_back({&partition, known->second});
  }
  mark_cpu_partitions(all);
}

}  // namespace slurmtopo::lint
