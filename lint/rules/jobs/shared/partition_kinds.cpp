#include "lint/rules/jobs/shared/partition_kinds.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "lint/engine/rule.hpp"
#include "lint/rules/config/shared/field_faults.hpp"
#include "lint/rules/topology/shared/topologies.hpp"
#include "model/cluster/memory_index.hpp"
#include "model/cluster/settings.hpp"
#include "model/cluster/values.hpp"

namespace slurmtopo::lint {
namespace {

/// The nodes in service, in stretches with the same processors.
class HardwareStretches {
 public:
  /// The same for two partitions whose samples have the same hardware.
  using Summary = std::vector<std::tuple<std::uint32_t, std::uint64_t, std::uint64_t>>;
  struct Sampling {
    Summary summary;
    std::vector<PartitionKind::Samples> samples;
  };

  explicit HardwareStretches(const Cluster& cluster)
      : memory_(&cluster.derived<MemoryIndex>()), unavailable_(unavailable_nodes(cluster)) {
    std::map<std::tuple<CpuLayout, std::string_view, std::string_view>, std::uint32_t> numbers;
    std::vector<std::uint32_t> of_kind;
    of_kind.reserve(cluster.node_kinds.size());
    for (const NodeKind& kind : cluster.node_kinds) {
      const std::tuple processors{kind.layout, kind.entry.value("CoreSpecCount"),
                                  kind.entry.value("CPUSpecList")};
      of_kind.push_back(numbers.try_emplace(processors, static_cast<std::uint32_t>(numbers.size()))
                            .first->second);
    }
    for (const NodeLine& line : cluster.node_lines) {
      if (line.nodes.begin == line.nodes.end) continue;
      const Stretch next{line.nodes.end, of_kind[line.kind]};
      if (!stretches_.empty() && stretches_.back().processors == next.processors)
        stretches_.pop_back();
      stretches_.push_back(next);
    }
    ranges_.resize(numbers.size());
  }

  const Sampling& sample(const NodeSet& nodes) {
    const auto [entry, is_new] = known_.try_emplace(nodes);
    if (!is_new) return entry->second;
    std::vector<std::uint32_t> seen;
    const NodeSet in_service = nodes - unavailable_;
    for (auto [node, end] : in_service.runs()) {
      for (auto stretch = std::ranges::upper_bound(stretches_, node, {}, &Stretch::end); node < end;
           node = (stretch++)->end) {
        MemoryRange& each = ranges_[stretch->processors];
        if (each.least > each.most) seen.push_back(stretch->processors);
        each.add(memory_->of({node, std::min(end, stretch->end)}));
      }
    }
    std::ranges::sort(seen);
    for (const std::uint32_t processors : seen) {
      const MemoryRange each = std::exchange(ranges_[processors], {});
      entry->second.summary.emplace_back(processors, each.least, each.most);
      entry->second.samples.push_back({each.smallest, each.largest});
    }
    return entry->second;
  }

 private:
  struct Stretch {
    NodeId end = 0;
    std::uint32_t processors = 0;
  };

  const MemoryIndex* memory_;
  NodeSet unavailable_;
  std::vector<Stretch> stretches_;
  /// Empty between calls.
  std::vector<MemoryRange> ranges_;
  std::map<NodeSet, Sampling> known_;
};

using PartitionKeys = std::vector<std::pair<Key, std::string_view>>;

PartitionKeys keys_for_jobs(const Cluster& cluster, const Partition& partition) {
  PartitionKeys keys;
  for (const Field* field : Values(cluster, partition).fields()) {
    if (!field->key.is_any_of({"Nodes", "Default", "Alternate", "AllowGroups", "AllowAccounts",
                               "AllowQos", "QOS", "PriorityTier", "PriorityJobFactor"})) {
      keys.emplace_back(field->key, field->value);
    }
  }
  std::ranges::sort(keys);
  return keys;
}

}  // namespace

bool can_try_jobs(const Cluster& cluster) {
  const auto& faults = cluster.derived<FieldFaults>();
  const auto is_misread = [](const FieldFault& fault) {
    return (fault.section == Section::node || fault.section == Section::partition) &&
           (fault.kind == FieldFault::Kind::unknown_key ||
            fault.kind == FieldFault::Kind::bad_type);
  };
  const auto has_bad_list = [](const Partition& each) {
    return !each.nodes.is_valid || !each.nodes.undefined.empty();
  };
  return cluster.knows_all_nodes && faults.knows_all_settings &&
         std::ranges::none_of(faults.all, is_misread) &&
         std::ranges::none_of(cluster.partitions, has_bad_list);
}

PartitionKinds::PartitionKinds(const Cluster& cluster)
    : nodes(union_of(cluster.partitions,
                     [](const Partition& each) -> const NodeSet& { return each.nodes.defined; })) {
  HardwareStretches hardware(cluster);
  std::map<std::pair<PartitionKeys, HardwareStretches::Summary>, std::size_t> places;
  for (const Partition& partition : cluster.partitions) {
    if (partition.state != PartitionState::up) continue;
    const auto& [summary, samples] = hardware.sample(partition.nodes.defined);
    if (samples.empty()) continue;
    const auto [place, is_new] =
        places.try_emplace({keys_for_jobs(cluster, partition), summary}, all.size());
    if (is_new) all.push_back({{}, jobs::rules_without_nodes(cluster, partition), samples});
    all[place->second].partitions.push_back(&partition);
  }
}

void PartitionFindings::add(std::span<const Partition* const> partitions, Finding finding) {
  Group& group = groups_[{finding.span, finding.message, finding.given_level}];
  if (group.partitions.empty()) group.finding = std::move(finding);
  group.partitions.insert(group.partitions.end(), partitions.begin(), partitions.end());
}

void PartitionFindings::add(const Partition& partition, Finding finding) {
  add(std::array{&partition}, std::move(finding));
}

void PartitionFindings::move_to(Report& report) {
  for (auto& [key, group] : groups_) {
    std::string& message = group.finding.message;
    message.replace(message.find("{}"), 2, name_partitions(group.partitions));
    report.add(std::move(group.finding));
  }
  groups_.clear();
}

}  // namespace slurmtopo::lint
