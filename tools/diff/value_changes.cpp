#include "tools/diff/value_changes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/number.hpp"
#include "model/schema/key_table.hpp"
#include "parsers/conf/comparison.hpp"

namespace slurmtopo::plan {
namespace {

std::optional<std::string> shown_value(const Value& value) {
  if (!value.is_set()) return std::nullopt;
  return without_secrets(value, value.text);
}

std::string duration_in_words(std::uint64_t seconds) {
  std::vector<std::string> parts;
  for (const auto& [unit, length] :
       {std::pair("day", 86400U), {"hour", 3600U}, {"minute", 60U}, {"second", 1U}}) {
    if (seconds >= length) parts.push_back(counted(seconds / length, unit));
    seconds %= length;
  }
  return fmt::to_string(fmt::join(parts, " "));
}

std::string reading_of(const Value& value) {
  const std::uint64_t number = value.number().value_or(unlimited);
  if (!value.is_set() || number == unlimited) return {};
  if (value.form == Form::minutes || value.form == Form::seconds) {
    const bool is_plain = std::ranges::count(value.text, ':') == 2 && value.text.ends_with(":00");
    return is_plain ? "" : duration_in_words(value.form == Form::minutes ? number * 60 : number);
  }
  if (value.form == Form::memory ||
      value.key.is_any_of({"DefMemPerGPU", "MemSpecLimit", "RealMemory", "TmpDisk"})) {
    if (number == 0) return {};
    return number < 1024 ? fmt::format("{} MiB", number)
                         : fmt::format("{:.4g} GiB", static_cast<double>(number) / 1024);
  }
  // Such as 010, which is 8, and 2k.
  const bool is_number =
      value.spec != nullptr && (largest_value(value.spec->type) > 0 || value.form == Form::count);
  return is_number && value.text != value.shown() ? value.shown() : "";
}

ValueChange reported(std::string key, const ChangedValue& change) {
  const Form form = change.after.form;
  return {std::move(key),
          shown_value(change.before),
          shown_value(change.after),
          reading_of(change.before),
          reading_of(change.after),
          form == Form::flags || form == Form::names || form == Form::parameters ||
              form == Form::unordered_parameters || form == Form::plugins};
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
    changes.push_back(reported(shown_key(change), change));
  }
  std::ranges::sort(changes);
  return changes;
}

ValueChange change_of_texts(Section section, const std::string& name, const std::string& before,
                            const std::string& after, const Release& release) {
  const Field field{Key(name), name};
  const auto value = [&](const std::string& text) {
    return Value{field.key,
                 find_key(section, field.key, release),
                 &release,
                 traits_of(section, field.key, release).form,
                 text.empty() ? nullptr : &field,
                 text};
  };
  return reported(name, {value(before), value(after)});
}

}  // namespace slurmtopo::plan
