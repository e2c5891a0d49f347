#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace slurmtopo {

/// A piece of a node's name. `name:2` is its second word and `name:1-3` the first three, where a
/// word ends at '-', '_' or '.', and after a number. `chars:4-5` counts characters.
class NamePart {
 public:
  static std::optional<NamePart> parse(std::string_view text);

  /// Empty where the name is too short.
  [[nodiscard]] std::string_view of(std::string_view name) const;

 private:
  bool counts_words_ = true;
  /// From 1, both included.
  std::size_t first_ = 1;
  std::size_t last_ = 1;
};

}  // namespace slurmtopo
