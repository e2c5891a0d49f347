#include "model/base/node_names.hpp"

#include <algorithm>
#include <bit>

#include "model/base/error.hpp"
#include "model/base/limits.hpp"
#include "model/base/text.hpp"

namespace slurmtopo {

void NodeNames::reserve(std::size_t count) {
  if (count <= names_->capacity()) return;
  names_->reserve(std::bit_ceil(count));
  ids_.reserve(names_->capacity());
}

NodeId NodeNames::intern(std::string_view name) {
  if (const auto known = find(name)) return *known;
  if (names_->size() == limits::names) {
    throw Error("the input holds more than " + counted(limits::names, "name"),
                "Slurm takes at most 65,536 nodes: look for a mistyped range");
  }
  auto* copy = static_cast<char*>(letters_->allocate(name.size(), 1));
  std::ranges::copy(name, copy);
  const NodeId node = size();
  names_->emplace_back(copy, name.size());
  ids_.insert(node);
  return node;
}

std::optional<NodeId> NodeNames::find(std::string_view name) const {
  const auto found = ids_.find(name);
  return found == ids_.end() ? std::nullopt : std::optional(*found);
}

std::vector<std::string_view> NodeNames::of(const NodeSet& nodes) const {
  std::vector<std::string_view> names;
  names.reserve(nodes.size());
  for (const NodeId node : nodes) names.push_back((*names_)[node]);
  return names;
}

}  // namespace slurmtopo
