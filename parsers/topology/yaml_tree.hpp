#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "model/base/problem.hpp"
#include "model/base/source.hpp"

namespace slurmtopo {

/// A YAML value as Slurm holds it: a scalar is text, even `null`, unless it has the tag `!!null`.
struct YamlNode {
  enum class Kind : std::uint8_t { null, scalar, list, mapping };

  Kind kind = Kind::null;
  /// In a mapping.
  Text key;
  /// Of a scalar, inside any quotes.
  Text text;
  /// From the `-` of an item, or else the start of the value, to the end of the last value in it.
  Span span;
  std::vector<YamlNode> children;

  /// A mapping's value, or null.
  [[nodiscard]] const YamlNode* find(std::string_view name) const;
};

struct RepeatedYamlKey {
  Text key;
  Span first;
  /// Slurm takes what follows for more of the first value, instead of replacing it.
  bool garbles = false;
};

struct YamlTree {
  YamlNode root;
  std::vector<RepeatedYamlKey> repeated_keys;
  /// Where text follows the first document. Slurm stops before it.
  std::optional<Span> unread;
  /// Why Slurm refuses the file; `root` then means nothing.
  std::optional<Problem> fault;
};

/// Reads a file of `sources` as Slurm's serializer does.
YamlTree read_yaml_tree(Sources& sources, FileId file);

bool is_yaml_null_word(std::string_view text);
/// A scalar as Slurm converts it to an integer: decimal, or hexadecimal after 0x.
std::optional<std::int64_t> parse_yaml_integer(std::string_view text);

}  // namespace slurmtopo
