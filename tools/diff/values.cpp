#include "tools/diff/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "model/base/number.hpp"
#include "model/base/secrets.hpp"
#include "model/schema/key_table.hpp"
#include "parsers/hostlist/fold.hpp"
#include "parsers/hostlist/hostlist.hpp"

namespace slurmtopo::plan {
namespace {

// A key that is in none of these lists is compared as it is written.

constexpr auto unordered_lists = std::to_array<Key>(
    {"AccountingStorageEnforce", "AccountingStorageTRES", "AllowAccounts", "AllowGroups",
     "AllowQos", "DebugFlags", "DenyAccounts", "DenyQos", "Features", "Gres", "GresTypes",
     "Licenses", "PrologFlags", "ReconfigFlags", "TopologyParam"});
constexpr auto unordered_hostlists =
    std::to_array<Key>({"AllocNodes", "DownNodes", "SuspendExcNodes"});
constexpr auto ordered_hostlists = std::to_array<Key>({"File", "MultipleFiles"});
constexpr auto values_of_any_case = std::to_array<Key>(
    {"ClusterName", "OverSubscribe", "PreemptMode", "SelectTypeParameters", "State"});
constexpr auto time_keys =
    std::to_array<Key>({"DefaultTime", "MaxTime", "PreemptExemptTime", "PriorityCalcPeriod",
                        "PriorityDecayHalfLife", "PriorityMaxAge"});

bool is_among(std::span<const Key> keys, Key key) {
  return std::ranges::find(keys, key) != keys.end();
}

Key without_alias(Key key) {
  if (key == "Feature") return "Features";
  return key == "Procs" ? Key("CPUs") : key;
}

ValueType declared_type(Key key, const Release& release) {
  for (const Section section :
       {Section::global, Section::node, Section::partition, Section::cgroup}) {
    if (const KeySpec* spec = find_key(section, key, release)) return spec->type;
  }
  return ValueType::text;
}

/// A time, a boolean or a whole number as the number that Slurm reads.
std::optional<std::uint64_t> quantity_of(Key key, std::string_view value, const Release& release) {
  if (holds_time(key)) return parse_slurm_time(value);
  const auto truth = parse_slurm_boolean(value);
  const auto number = parse_slurm_number(value);
  if (!truth && !number) return std::nullopt;
  switch (declared_type(key, release)) {
    case ValueType::boolean: return truth;
    case ValueType::uint16:
    case ValueType::uint32:
    case ValueType::uint64: return number;
    default: return std::nullopt;
  }
}

/// Nothing for an expression that Slurm refuses or mangles.
std::optional<std::vector<std::string>> names_in(std::string_view hostlist,
                                                 const Release& release) {
  std::vector<std::string> names;
  const auto add = [&names](std::string_view name) { names.emplace_back(name); };
  if (expand_hostlist(hostlist, release, add).fault) return std::nullopt;
  return names;
}

std::vector<std::string_view> views_of(const std::vector<std::string>& names) {
  return {names.begin(), names.end()};
}

std::optional<std::string> shown_lines(const std::vector<std::string>& lines) {
  if (lines.empty()) return std::nullopt;
  std::vector<std::string> values;
  values.reserve(lines.size());
  for (const std::string& line : lines) {
    values.push_back(hide_secrets(line).substr(line.find('=') + 1));
  }
  return fmt::to_string(fmt::join(values, "; "));
}

}  // namespace

bool holds_time(Key key) { return is_among(time_keys, key); }

std::string refold_in_order(std::string_view hostlist, const Release& release) {
  const auto names = names_in(hostlist, release);
  return names ? fold_in_order(views_of(*names)) : std::string(hostlist);
}

std::string Values::meaning_of(Key key, std::string_view value) const {
  if (is_among(unordered_lists, key)) {
    auto items = split(value);
    std::ranges::sort(items);
    return fmt::to_string(fmt::join(items, ","));
  }
  // SuspendExcNodes may give a count for the names before a colon.
  if (is_among(unordered_hostlists, key) && value.find(':') == std::string_view::npos) {
    if (const auto names = names_in(value, *release_)) return fold(views_of(*names), *release_);
  }
  if (is_among(ordered_hostlists, key)) return refold_in_order(value, *release_);
  // The mark keeps it apart from a value that Slurm cannot read.
  if (const auto quantity = quantity_of(key, value, *release_))
    return fmt::format("={}", *quantity);
  const std::string lower = to_lower(value);
  if (lower == "unlimited" || lower == "infinite") return "infinite";
  const bool has_any_case = lower == "yes" || lower == "no" || is_among(values_of_any_case, key);
  return has_any_case ? lower : std::string(value);
}

void Values::set(const Field& field) {
  const Key key = without_alias(field.key);
  values_[key] = {
      field.name, {fmt::format("{}={}", field.name, field.value)}, meaning_of(key, field.value)};
}

void Values::set_all(const Entry& entry, std::span<const Key> left_out) {
  std::vector<const Field*> fields(entry.inherited.begin(), entry.inherited.end());
  for (const Field& field : entry.record->fields.subspan(1)) fields.push_back(&field);
  for (const Field* field : fields) {
    if (!is_among(left_out, field->key)) set(*field);
  }
}

void Values::set_line(const Record& record, bool follows) {
  const Field& head = record.head();
  Values rest(*release_);
  std::string line = fmt::format("{}={}", head.name, head.value);
  for (const Field& field : record.fields.subspan(1)) {
    rest.set(field);
    line += fmt::format(" {}={}", field.name, field.value);
  }
  Value& value = values_[head.key];
  if (!follows) value = {};
  value.name = head.name;
  if (!value.lines.empty()) value.meaning += "\n\n";
  value.lines.push_back(std::move(line));
  value.meaning += meaning_of(head.key, head.value) + rest.meaning();
}

void Values::set_text(std::string_view name, const std::string& text) {
  values_[Key(name)] = {name, {fmt::format("{}={}", name, text)}, text};
}

void Values::assume(Key key, std::string_view value) {
  values_.try_emplace(key, Value{.meaning = meaning_of(key, value)});
}

std::string Values::meaning() const {
  std::string text;
  for (const auto& [key, value] : values_)
    text += fmt::format("\n{} {}", key.hash(), value.meaning);
  return text;
}

std::vector<ValueChange> compare_values(const Values& before, const Values& after) {
  std::set<Key> keys;
  for (const Values* side : {&before, &after}) {
    for (const auto& [key, value] : side->values_) {
      if (!value.lines.empty()) keys.insert(key);
    }
  }
  const Values::Value unset;
  const auto value_in = [&unset](const Values& side, Key key) {
    const auto found = side.values_.find(key);
    return found == side.values_.end() ? &unset : &found->second;
  };
  std::vector<ValueChange> changes;
  for (const Key key : keys) {
    const Values::Value* old = value_in(before, key);
    const Values::Value* value = value_in(after, key);
    if (old != &unset && value != &unset && old->meaning == value->meaning) continue;
    changes.push_back({std::string(value->lines.empty() ? old->name : value->name),
                       shown_lines(old->lines), shown_lines(value->lines)});
  }
  std::ranges::sort(changes);
  return changes;
}

}  // namespace slurmtopo::plan
