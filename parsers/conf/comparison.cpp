#include "parsers/conf/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/schema/key_table.hpp"
#include "parsers/hostlist/fold.hpp"
#include "parsers/hostlist/hostlist.hpp"

namespace slurmtopo {
namespace {

/// An expression that Slurm refuses or mangles stays as it is.
std::string refold(std::string_view hostlist, Form form, const Release& release) {
  std::vector<std::string> names;
  const auto add = [&names](std::string_view name) { names.emplace_back(name); };
  if (expand_hostlist(hostlist, release, add).fault) return std::string(hostlist);
  const std::vector<std::string_view> views(names.begin(), names.end());
  return form == Form::hosts ? fold(views, release) : fold_in_order(views);
}

std::string meaning_of_text(const Value& value) {
  // SuspendExcNodes may give a count for the names before a colon.
  const bool is_hostlist = value.form == Form::ordered_hosts ||
                           (value.form == Form::hosts && value.text.find(':') == std::string::npos);
  return is_hostlist ? refold(value.text, value.form, *value.release) : value.normal_form();
}

}  // namespace

std::string meaning_of(const Value& value, const Values& owner) {
  const auto rest =
      owner.section() == Section::global ? section_after(Section::global, value.key) : std::nullopt;
  if (!rest) return meaning_of_text(value);
  std::string meaning;
  Value head = value;
  for (const Record* line : lines_with(owner.cluster(), value.key)) {
    head.text = line->head().value;
    meaning += fmt::format("{}{}\n\n", meaning_of_text(head),
                           meaning_of(Values(owner.cluster(), *rest, line->fields.subspan(1))));
  }
  return meaning;
}

std::string meaning_of(const Values& values) {
  const Values unset(values.cluster(), values.section(), std::span<const Field>());
  std::string text;
  for (const ChangedValue& change : changed_values(unset, values)) {
    text += fmt::format("\n{} {}", change.after.key.hash(), meaning_of(change.after, values));
  }
  return text;
}

std::vector<ChangedValue> changed_values(const Values& before, const Values& after) {
  std::vector<Key> keys;
  std::ranges::set_union(before.written_keys(), after.written_keys(), std::back_inserter(keys));
  std::vector<ChangedValue> changes;
  for (const Key key : keys) {
    // These start lines that are compared as partitions and NodeSets.
    if (key == "PartitionName" || key == "NodeSet") continue;
    ChangedValue change{before[key], after[key]};
    if (meaning_of(change.before, before) != meaning_of(change.after, after)) {
      changes.push_back(std::move(change));
    }
  }
  return changes;
}

std::string refold_in_order(std::string_view hostlist, const Release& release) {
  return refold(hostlist, Form::ordered_hosts, release);
}

}  // namespace slurmtopo
