#include "tools/gen/waiting_nodes.hpp"

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "parsers/hostlist/fold.hpp"

namespace slurmtopo::gen {
namespace {

/// What is left of an id without its letters and digits, which tells most kinds of id apart.
std::string punctuation_of(std::string_view id) {
  std::string signs(id);
  std::erase_if(signs, [](char c) { return c != '-' && c != '.'; });
  return signs;
}

class Doubts {
 public:
  Doubts(const Members& members, std::span<const std::string_view> ids,
         const DraftTopology& deployed, NodeId node_count)
      : members_(&members), blocks_(deployed.units.size()), block_of_(node_count) {
    for (std::size_t index = 0; const DraftUnit& unit : deployed.units) {
      Block& block = blocks_[index++];
      block.mark = unit.source_id;
      for (const NodeId node : unit.nodes) block_of_[node] = &block;
    }
    for (std::size_t at = 0; at < ids.size(); ++at) {
      if (!ids[at].empty()) count(members.all[at], ids[at]);
    }
    for (auto& [id, group] : groups_) {
      for (const auto& [block, nodes] : group.nodes_in)
        group.whole_blocks += 2 * nodes > block->listed ? 1 : 0;
    }
  }

  [[nodiscard]] bool waits(const Member& member, std::string_view id) const {
    const Host& host = member.host;
    const Block* block = block_of_[member.node];
    if (block == nullptr) return false;
    if (id.empty()) return host.has_borrowed_domain;
    if (id == block->mark) return false;
    const Group& group = groups_.at(id);
    if (host.has_borrowed_domain) {
      return group.nodes_in.empty() ? is_coarse(host) : !group.nodes_in.contains(block);
    }
    if (!host.domain.empty() && block->best != nullptr &&
        block->best->domain_kind < host.domain_kind)
      return block->best->domain != id;
    if (!is_coarse(host)) return false;
    // Where the block stands for such a group too, the node has really moved.
    if (const auto own = groups_.find(block->mark); own != groups_.end() && own->second.is_coarse)
      return false;
    return group.whole_blocks > 1 ||
           (!block->mark.empty() &&
            (has_exact_ids_ || punctuation_of(block->mark) != punctuation_of(id)));
  }

  [[nodiscard]] bool is_deployed(NodeId node) const { return block_of_[node] != nullptr; }
  [[nodiscard]] std::string_view mark_of(NodeId node) const { return block_of_[node]->mark; }
  [[nodiscard]] std::uint32_t size_of(std::string_view id) const { return groups_.at(id).size; }

  /// A pod or a capacity block may hold several racks.
  [[nodiscard]] bool is_coarse(const Host& host) const {
    return host.domain.empty() ? !members_->is_fabric_dump
                               : host.domain_kind == DomainKind::capacity_block;
  }

 private:
  struct Block {
    std::string_view mark;
    std::uint32_t listed = 0;
    /// The one with the most preferred kind of id.
    const Host* best = nullptr;
  };
  struct Group {
    std::uint32_t size = 0;
    bool is_coarse = true;
    /// Without those that have only borrowed the id.
    std::map<const Block*, std::uint32_t> nodes_in;
    /// The blocks of whose listed nodes it has most.
    std::uint32_t whole_blocks = 0;
  };

  void count(const Member& member, std::string_view id) {
    const Host& host = member.host;
    Group& group = groups_[id];
    ++group.size;
    if (!is_coarse(host)) {
      group.is_coarse = false;
      has_exact_ids_ = true;
    }
    Block* block = block_of_[member.node];
    if (block == nullptr || host.has_borrowed_domain) return;
    ++block->listed;
    ++group.nodes_in[block];
    if (!host.domain.empty() &&
        (block->best == nullptr || host.domain_kind < block->best->domain_kind))
      block->best = &host;
  }

  const Members* members_;
  std::vector<Block> blocks_;
  std::vector<Block*> block_of_;
  std::unordered_map<std::string_view, Group> groups_;
  bool has_exact_ids_ = false;
};

}  // namespace

NodeSet hold_nodes_in_doubt(const Members& members, std::span<std::string_view> ids,
                            const DraftTopology& deployed, const Context& context) {
  if (deployed.units.empty()) return {};
  const Doubts doubts(members, ids, deployed, context.cluster->names.size());
  NodeSetUnion waiting;
  // For a coarse group with waiting nodes, the mark of their block; empty if they are in several.
  std::unordered_map<std::string_view, std::string_view> mark_of_group;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    const auto& [node, host] = members.all[at];
    if (!doubts.waits(members.all[at], ids[at])) continue;
    waiting.add(node);
    const std::string_view id = std::exchange(ids[at], {});
    if (id.empty() || host.has_borrowed_domain || !doubts.is_coarse(host)) continue;
    std::string_view& mark = mark_of_group.try_emplace(id, doubts.mark_of(node)).first->second;
    if (mark != doubts.mark_of(node) || doubts.size_of(id) > nvl72_rack_size) mark = {};
  }
  // A new node of such a group must not become a rack of its own.
  for (std::size_t at = 0; at < ids.size() && !mark_of_group.empty(); ++at) {
    const auto mark = mark_of_group.find(ids[at]);
    if (mark != mark_of_group.end() && !doubts.is_deployed(members.all[at].node))
      ids[at] = mark->second;
  }
  NodeSet nodes = waiting.result();
  if (!nodes.empty()) {
    context.remind("kept these nodes in their blocks, although their usual domain id is missing: " +
                       fold_briefly(nodes, *context.cluster),
                   "list the machines again once they and their GPU drivers are running");
  }
  return nodes;
}

}  // namespace slurmtopo::gen
