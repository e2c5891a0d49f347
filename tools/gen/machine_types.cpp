#include "tools/gen/machine_types.hpp"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "model/base/text.hpp"
#include "parsers/hostlist/fold.hpp"
#include "tools/gen/roster.hpp"

namespace slurmtopo::gen {
namespace {

bool is_grouped_by_network(const Host& host) {
  return host.domain.empty() || (!host.switches.empty() && host.domain == host.switches.back());
}

/// Machines of some types, for one message.
struct TypedNodes {
  NodeSetUnion nodes;
  std::set<std::string_view> types;

  void add(const Member& member) {
    nodes.add(member.node);
    types.insert(member.host.machine_type);
  }
};

}  // namespace

NodeSet leave_out_other_types(const Members& members, std::span<std::string_view> ids,
                              const DraftTopology& deployed, const Context& context) {
  const NodeSet deployed_nodes = nodes_in(deployed);
  // The machines of the deployed racks may all be stopped.
  bool has_nvl72 = !deployed.sizes.empty() && deployed.sizes.front() == nvl72_rack_size;
  std::set<std::string_view> deployed_types;
  std::unordered_map<std::string_view, std::uint32_t> size_of;
  std::vector<std::size_t> others;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    const auto& [node, host] = members.all[at];
    if (is_nvl72(host.machine_type)) {
      has_nvl72 = true;
    } else if (!host.machine_type.empty() && !ids[at].empty()) {
      others.push_back(at);
      ++size_of[ids[at]];
      if (deployed_nodes.contains(node)) deployed_types.insert(host.machine_type);
    }
  }
  TypedNodes left_out;
  TypedNodes in_network_groups;
  for (const std::size_t at : others) {
    const Member& member = members.all[at];
    const Host& host = member.host;
    // A whole NVLink domain of a type that is newer than this program is a rack like any other.
    const bool is_rack = !is_grouped_by_network(host) && size_of[ids[at]] >= nvl72_rack_size &&
                         host.domain_kind != DomainKind::capacity_block;
    if (has_nvl72 && !is_rack && !deployed_types.contains(host.machine_type)) {
      left_out.add(member);
      ids[at] = {};
    } else if (is_grouped_by_network(host) &&
               context.tells(!deployed_nodes.contains(member.node))) {
      in_network_groups.add(member);
    }
  }
  if (!in_network_groups.types.empty()) {
    context.notices->warn(
        fmt::format("machine type {} has no NVLink domain across nodes: {}",
                    quote(*in_network_groups.types.begin()),
                    fold_briefly(in_network_groups.nodes.result(), *context.cluster)),
        "their blocks are network groups, not racks; --topology tree may fit them better");
  }
  NodeSet nodes = left_out.nodes.result();
  if (!nodes.empty()) {
    context.remind(
        fmt::format("left out {} whose type differs from that of the racks, such as {}: {}",
                    counted(nodes.size(), "machine"), quote(*left_out.types.begin()),
                    fold_briefly(nodes, *context.cluster)),
        "give them a partition of their own, or a topology of their own with --include "
        "and --topology-name");
  }
  return nodes;
}

}  // namespace slurmtopo::gen
