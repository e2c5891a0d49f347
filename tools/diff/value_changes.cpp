#include "tools/diff/value_changes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/secrets.hpp"
#include "model/schema/key_table.hpp"
#include "parsers/conf/comparison.hpp"

namespace slurmtopo::plan {
namespace {

std::optional<std::string> shown_value(const Value& value) {
  if (!value.is_set()) return std::nullopt;
  const std::string_view name = value.field->name;
  return hide_secrets(fmt::format("{}={}", name, value.text)).substr(name.size() + 1);
}

/// As the files spell it, unless that is an alias.
std::string shown_key(const ChangedValue& change) {
  for (const Value* value : {&change.after, &change.before}) {
    if (value->is_set() && value->field->key == value->key) return std::string(value->field->name);
  }
  return std::string(name_of(change.after.key));
}

}  // namespace

std::vector<ValueChange> value_changes(const Values& before, const Values& after,
                                       std::span<const Key> left_out) {
  std::vector<ValueChange> changes;
  for (const ChangedValue& change : changed_values(before, after)) {
    if (std::ranges::find(left_out, change.after.key) != left_out.end()) continue;
    changes.push_back({shown_key(change), shown_value(change.before), shown_value(change.after)});
  }
  std::ranges::sort(changes);
  return changes;
}

}  // namespace slurmtopo::plan
