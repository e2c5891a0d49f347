#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "tools/diff/diff.hpp"

namespace slurmtopo::plan {

/// The keys of a line or of a file, for comparing by meaning.
class Values {
 public:
  explicit Values(const Release& release) : release_(&release) {}

  /// Replaces an earlier value of the key.
  void set(const Field& field);
  /// What the line and the DEFAULT lines above it set, but for its name and the keys `left_out`.
  void set_all(const Entry& entry, std::span<const Key> left_out);
  /// The whole line as the value of its first key, replacing or following an earlier one.
  void set_line(const Record& record, bool follows);
  /// For something that no one field says.
  void set_text(std::string_view name, const std::string& text);
  /// What the key means if it stays unset.
  void assume(Key key, std::string_view value);

  /// The values in one text that is the same for the same meaning.
  [[nodiscard]] std::string meaning() const;
  /// Sorted by key.
  friend std::vector<ValueChange> compare_values(const Values& before, const Values& after);

 private:
  struct Value {
    std::string_view name;
    /// For each line, with its key, so that secrets can be told. None where the value is assumed.
    std::vector<std::string> lines;
    std::string meaning;
  };

  [[nodiscard]] std::string meaning_of(Key key, std::string_view value) const;

  const Release* release_;
  std::map<Key, Value> values_;
};

/// Whether the value of this key of slurm.conf is a time, such as 90 or 1:30:00.
bool holds_time(Key key);

/// A hostlist whose order matters, the same however it was folded.
std::string refold_in_order(std::string_view hostlist, const Release& release);

}  // namespace slurmtopo::plan
