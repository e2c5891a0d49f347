#include "model/base/node_names.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "model/base/error.hpp"
#include "model/base/limits.hpp"
#include "model/base/text.hpp"

namespace slurmtopo {
namespace {

std::uint32_t hash_name(std::string_view name) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>{}(name));
}

}  // namespace

std::size_t NodeNames::slot_of(std::string_view name, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t index = hash & mask;; index = (index + 1) & mask) {
    const Slot slot = slots_[index];
    if (slot.node == vacant || (slot.hash == hash && names_[slot.node] == name)) return index;
  }
}

void NodeNames::reserve(std::size_t count) {
  if (2 * count <= slots_.size()) return;
  const auto old = std::exchange(slots_, std::vector<Slot>(std::bit_ceil(2 * count)));
  names_.reserve(slots_.size() / 2);
  for (const Slot slot : old) {
    if (slot.node != vacant) slots_[slot_of(names_[slot.node], slot.hash)] = slot;
  }
}

NodeId NodeNames::intern(std::string_view name) {
  reserve(names_.size() + 1);
  const std::uint32_t hash = hash_name(name);
  Slot& slot = slots_[slot_of(name, hash)];
  if (slot.node == vacant) {
    if (names_.size() == limits::names) {
      throw Error("the input holds more than " + counted(limits::names, "name"),
                  "Slurm takes at most 65,536 nodes: look for a mistyped range");
    }
    auto* copy = static_cast<char*>(letters_->allocate(name.size(), 1));
    std::ranges::copy(name, copy);
    slot = {hash, size()};
    names_.emplace_back(copy, name.size());
  }
  return slot.node;
}

std::optional<NodeId> NodeNames::find(std::string_view name) const {
  const NodeId node = slots_[slot_of(name, hash_name(name))].node;
  return node == vacant ? std::nullopt : std::optional(node);
}

std::vector<std::string_view> NodeNames::of(const NodeSet& nodes) const {
  std::vector<std::string_view> names;
  names.reserve(nodes.size());
  for (const NodeId node : nodes) names.push_back(names_[node]);
  return names;
}

}  // namespace slurmtopo
