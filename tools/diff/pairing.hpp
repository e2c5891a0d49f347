#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "tools/diff/outline.hpp"

namespace slurmtopo::plan {

/// Which item of one list is which item of the other.
class Pairing {
 public:
  static constexpr std::size_t none = ~std::size_t{};

  Pairing(std::size_t count_before, std::size_t count_after)
      : after_(count_before, none), before_(count_after, none) {}

  [[nodiscard]] std::size_t after(std::size_t index_before) const { return after_[index_before]; }
  [[nodiscard]] std::size_t before(std::size_t index_after) const { return before_[index_after]; }

  /// Does nothing if either has a partner.
  void pair(std::size_t index_before, std::size_t index_after) {
    if (after_[index_before] != none || before_[index_after] != none) return;
    after_[index_before] = index_after;
    before_[index_after] = index_before;
  }

  /// Pairs, in order, the single items that have the same key. Both functions take an index.
  void pair_by(const auto& key_before, const auto& key_after) {
    std::multimap<decltype(key_before(0)), std::size_t> waiting;
    for (std::size_t index = 0; index < after_.size(); ++index) {
      if (after_[index] == none) waiting.emplace(key_before(index), index);
    }
    for (std::size_t index = 0; index < before_.size() && !waiting.empty(); ++index) {
      if (before_[index] != none) continue;
      const auto key = key_after(index);
      const auto match = waiting.lower_bound(key);
      if (match == waiting.end() || match->first != key) continue;
      pair(match->second, index);
      waiting.erase(match);
    }
  }

 private:
  std::vector<std::size_t> after_;
  std::vector<std::size_t> before_;
};

/// A rack is known by its nodes rather than by its name, so that a renumbering moves no node.
Pairing pair_units(const Outline& before, const Outline& after, NodeId node_count);

/// The children of each unit of `before`, by the names that they have in `after`.
std::vector<std::set<std::string>> renamed_children(const Outline& before, const Outline& after,
                                                    const Pairing& pairing);

}  // namespace slurmtopo::plan
