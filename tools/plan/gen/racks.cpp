#include "tools/plan/gen/racks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "model/error.hpp"
#include "parsers/fold.hpp"
#include "tools/plan/gen/wording.hpp"

namespace slurmtopo::gen {
namespace {

/// How pods and domains lie to each other.
struct PodIndex {
  struct Group {
    /// The first pod seen in a domain, or the first domain seen in a pod.
    std::string_view partner;
    bool has_several_partners = false;
    std::uint32_t size = 0;

    void add(std::string_view other) {
      ++size;
      if (partner.empty()) partner = other;
      has_several_partners = has_several_partners || (!other.empty() && other != partner);
    }
  };

  explicit PodIndex(const Members& members) {
    for (const auto& [node, host] : members.all) {
      if (host.pod.empty()) continue;
      pods[host.pod].add(host.domain);
      if (!host.domain.empty()) domains[host.domain].add(host.pod);
    }
  }

  std::unordered_map<std::string_view, Group> pods;
  std::unordered_map<std::string_view, Group> domains;
};

void warn_where_pods_are_no_racks(const Members& members, const PodIndex& index,
                                  const Context& context) {
  NodeSetUnion mixed;
  for (const auto& [node, host] : members.all) {
    if (host.pod.empty()) continue;
    const PodIndex::Group& pod = index.pods.at(host.pod);
    if (pod.has_several_partners ||
        (!host.domain.empty() && index.domains.at(host.domain).has_several_partners)) {
      mixed.add(node);
    }
  }
  if (const NodeSet nodes = mixed.result(); !nodes.empty()) {
    context.notices->warn(
        "pod_id and nvlink_domain_id disagree on " + fold_briefly(nodes, *context.cluster),
        "the blocks follow the NVLink domains; a pod is an InfiniBand group, and not always a "
        "rack");
  }
}

/// The id of each member's rack; empty where it has none.
std::vector<std::string_view> rack_ids(const Members& members, const NodeSet& deployed,
                                       const Context& context) {
  std::vector<std::string_view> ids;
  ids.reserve(members.all.size());
  for (const Member& member : members.all) ids.push_back(member.host.domain);
  if (members.is_fabric_dump && members.have_domains()) return ids;
  const PodIndex index(members);
  warn_where_pods_are_no_racks(members, index, context);
  NodeSetUnion guessed;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    const auto& [node, host] = members.all[at];
    if (!ids[at].empty() || host.pod.empty()) continue;
    const PodIndex::Group& pod = index.pods.at(host.pod);
    if (!pod.partner.empty() && deployed.contains(node)) continue;
    const bool is_one_rack =
        !pod.partner.empty() && !pod.has_several_partners && pod.size <= nvl72_rack_size;
    ids[at] = is_one_rack ? pod.partner : host.pod;
    if (!pod.partner.empty()) guessed.add(node);
  }
  if (const NodeSet nodes = guessed.result(); !nodes.empty()) {
    context.notices->warn(
        fmt::format("placed {} by pod_id: others in the pod have an nvlink_domain_id",
                    fold_briefly(nodes, *context.cluster)),
        "list the machines again once they are running");
  }
  return ids;
}

std::uint32_t most_common_size(const std::vector<Rack>& racks) {
  std::map<std::uint32_t, std::size_t, std::greater<>> count_of;
  for (const Rack& rack : racks) ++count_of[rack.nodes.size()];
  // Of sizes that are equally common, the largest is the whole rack.
  return std::ranges::max_element(count_of, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

void warn_of_machine_types(const Members& members, const Context& context) {
  NodeSetUnion others;
  std::set<std::string_view> types;
  for (const auto& [node, host] : members.all) {
    const bool is_grouped_by_network =
        host.domain.empty() ? !host.pod.empty()
                            : !host.switches.empty() && host.domain == host.switches.back();
    if (!is_grouped_by_network || host.machine_type.empty() || is_nvl72(host.machine_type))
      continue;
    others.add(node);
    types.insert(host.machine_type.substr(host.machine_type.rfind('/') + 1));
  }
  if (types.empty()) return;
  context.notices->warn(
      fmt::format("machine type {} has no NVLink domain across nodes: {}", quote(*types.begin()),
                  fold_briefly(others.result(), *context.cluster)),
      "their blocks are network groups, not racks; --topology tree may fit them better");
}

void warn_of_large_racks(const Racks& racks, const Context& context) {
  std::vector<std::string> large;
  for (const Rack& rack : racks.all) {
    if (rack.nodes.size() <= racks.usual_size) continue;
    large.push_back(fmt::format("{} ({})", quote(rack.id), counted(rack.nodes.size(), "node")));
  }
  if (large.empty()) return;
  context.notices->warn(
      fmt::format("larger than a rack of {}: {}", racks.usual_size, list_briefly(large)),
      "a job in such a block may cross racks; check that the inventory has the NVLink domain");
}

/// Bytewise, but rack2 before rack10.
bool label_less(std::string_view left, std::string_view right) {
  const auto key = [](std::string_view label) {
    const std::size_t stem = label.find_last_not_of("0123456789") + 1;
    return std::tuple(label.substr(0, stem), label.size(), label);
  };
  return key(left) < key(right);
}

}  // namespace

Racks group_racks(const Members& members, const NodeSet& deployed, const Context& context) {
  const std::vector<std::string_view> ids = rack_ids(members, deployed, context);
  Racks racks;
  NodeNames index_of;
  std::vector<std::vector<NodeId>> nodes;
  NodeSetUnion unplaced;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    const auto& [node, host] = members.all[at];
    if (ids[at].empty()) {
      unplaced.add(node);
      continue;
    }
    const NodeId index = index_of.intern(ids[at]);
    if (index == racks.all.size()) {
      racks.all.push_back({.id = ids[at], .first_node = host.name, .switches = host.switches});
      nodes.emplace_back();
    }
    Rack& rack = racks.all[index];
    nodes[index].push_back(node);
    if (natural_less(host.name, rack.first_node)) rack.first_node = host.name;
    if (rack.switches.empty() || (!host.switches.empty() && std::ranges::lexicographical_compare(
                                                                host.switches, rack.switches))) {
      rack.switches = host.switches;
    }
    racks.is_nvl72 = racks.is_nvl72 || is_nvl72(host.machine_type);
    racks.has_pods = racks.has_pods || (!host.pod.empty() && !members.is_fabric_dump);
  }
  if (racks.all.empty()) {
    throw Error("no machine in the inventory has an NVLink domain",
                members.have_switches() ? "for a tree of its switches, pass --topology tree"
                                        : "list machines that are running, or say which field "
                                          "holds the domain with --group-by");
  }
  for (std::size_t index = 0; index < nodes.size(); ++index)
    racks.all[index].nodes = NodeSet(std::move(nodes[index]));
  sort_racks(racks.all, Order::domain);
  racks.usual_size = racks.is_nvl72 ? nvl72_rack_size : most_common_size(racks.all);
  warn_of_skipped(members, unplaced.result(), "NVLink domain", context);
  warn_of_machine_types(members, context);
  warn_of_large_racks(racks, context);
  if (members.is_fabric_dump && !members.have_domains()) {
    context.notices->warn(
        "a dump of the fabric has no NVLink domains: each block is a group of leaves",
        "add the output of nvidia-smi as a second file to follow the real domains");
  }
  return racks;
}

void sort_racks(std::vector<Rack>& racks, Order order) {
  std::ranges::sort(racks, [order](const Rack& a, const Rack& b) {
    if (order == Order::domain) return a.id < b.id;
    if (order == Order::name) return natural_less(a.first_node, b.first_node);
    if (std::ranges::equal(a.switches, b.switches)) return label_less(a.id, b.id);
    return std::ranges::lexicographical_compare(a.switches, b.switches, label_less);
  });
}

}  // namespace slurmtopo::gen
