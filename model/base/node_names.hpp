#pragma once

#include <tsl/robin_map.h>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/base/node_set.hpp"

namespace slurmtopo {

/// Gives each distinct name an index, in the order of first sight, and owns a copy of it.
class NodeNames {
 public:
  /// Throws past `limits::names`.
  NodeId intern(std::string_view name);
  void reserve(std::size_t count);

  [[nodiscard]] std::optional<NodeId> find(std::string_view name) const;
  [[nodiscard]] std::string_view operator[](NodeId node) const { return names_[node]; }
  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(names_.size()); }
  [[nodiscard]] std::span<const std::string_view> all() const { return names_; }
  [[nodiscard]] std::vector<std::string_view> of(const NodeSet& nodes) const;

 private:
  std::vector<std::string_view> names_;
  /// std::unordered_map's allocation for each name would dominate a run.
  tsl::robin_map<std::string_view, NodeId> ids_;
  std::unique_ptr<std::pmr::monotonic_buffer_resource> letters_ =
      std::make_unique<std::pmr::monotonic_buffer_resource>();
};

}  // namespace slurmtopo
