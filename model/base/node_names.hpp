#pragma once

#include <tsl/robin_set.h>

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
  [[nodiscard]] std::string_view operator[](NodeId node) const { return (*names_)[node]; }
  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(names_->size()); }
  [[nodiscard]] std::span<const std::string_view> all() const { return *names_; }
  [[nodiscard]] std::vector<std::string_view> of(const NodeSet& nodes) const;

 private:
  using Names = std::vector<std::string_view>;
  /// An index stands for its name, so that the set holds nothing but indexes.
  struct ByName {
    using is_transparent = void;
    [[nodiscard]] std::string_view text(NodeId node) const { return (*names)[node]; }
    static std::string_view text(std::string_view name) { return name; }
    const Names* names;
  };
  struct Hash : ByName {
    std::size_t operator()(auto one) const { return std::hash<std::string_view>{}(text(one)); }
  };
  struct Equal : ByName {
    bool operator()(auto left, auto right) const { return text(left) == text(right); }
  };

  std::unique_ptr<Names> names_ = std::make_unique<Names>();
  /// std::unordered_map's allocation for each name would dominate a run.
  tsl::robin_set<NodeId, Hash, Equal, std::allocator<NodeId>, true> ids_{0, Hash{{names_.get()}},
                                                                         Equal{{names_.get()}}};
  std::unique_ptr<std::pmr::monotonic_buffer_resource> letters_ =
      std::make_unique<std::pmr::monotonic_buffer_resource>();
};

}  // namespace slurmtopo
