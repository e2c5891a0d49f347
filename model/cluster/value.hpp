#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "model/cluster/conf.hpp"
#include "model/schema/key_traits.hpp"

namespace slurmtopo {

/// What is in effect for one key, and what set it. `Values` makes them.
struct Value {
  Key key;
  /// Null where the release does not know the key.
  const KeySpec* spec = nullptr;
  const Release* release = nullptr;
  Form form = Form::plain;
  /// Under the key or an alias, on the line or a `DEFAULT` line. Null for a default.
  const Field* field = nullptr;
  /// As written, or what Slurm uses instead. The lines of a repeatable key are joined by "; ".
  std::string text;

  [[nodiscard]] bool is_set() const { return field != nullptr; }
  /// Unknown for a default.
  [[nodiscard]] Span span() const { return is_set() ? field->span : Span{}; }

  /// A number, a time in the unit of its form, 1 or 0 for a boolean, or `unlimited`. Nothing where
  /// there is none, or Slurm cannot read it.
  [[nodiscard]] std::optional<std::uint64_t> number() const;
  [[nodiscard]] bool is_on() const { return number() == 1; }
  /// The words of a list with those that they imply, in lower case unless case matters; or the full
  /// names of the plugins that Slurm loads.
  [[nodiscard]] std::set<std::string> words() const;
  /// Whether Slurm finds this word, or loads this plugin.
  [[nodiscard]] bool has(std::string_view word) const;
  /// The same for every spelling that Slurm reads alike. Hostlists stay as they are written: to
  /// compare two values, use `meaning_of` in parsers/conf/comparison.hpp.
  [[nodiscard]] std::string normal_form() const;
  /// For a reader, much as scontrol prints it: 1-00:00:00 for 1-0, and a list with what it implies.
  [[nodiscard]] std::string shown() const;
};

/// `text` is some spelling of the value.
std::string without_secrets(const Value& value, std::string_view text);

}  // namespace slurmtopo
