#include "model/cluster/conf.hpp"

#include <algorithm>

#include "model/base/number.hpp"

namespace slurmtopo {

Span Field::whole_span(const Sources& sources) const {
  const std::string& content = sources[span.file].content;
  const bool is_quoted = content[span.begin - 1] == '"' && content[span.end] == '"';
  return {span.file, name_begin, span.end + (is_quoted ? 1U : 0U)};
}

Span Field::span_of(std::string_view part) const {
  if (!span.known() || value.size() != span.end - span.begin) return span;
  const auto begin = span.begin + static_cast<std::uint32_t>(part.data() - value.data());
  return {span.file, begin, begin + static_cast<std::uint32_t>(part.size())};
}

const Field* Record::find(Key key) const {
  const std::span<const Field> keys = pattern.empty() ? fields : pattern;
  const auto last = std::ranges::find(keys.rbegin(), keys.rend(), key, &Field::key);
  return last == keys.rend() ? nullptr : &fields[static_cast<std::size_t>(keys.rend() - last - 1)];
}

Entry::Entry(const Record* line, std::span<const Field* const> defaults)
    : record(line), inherited(defaults) {
  for (const Field& field : line->fields) key_bits_ |= field.key.bit();
  for (const Field* field : defaults) key_bits_ |= field->key.bit();
}

const Field* Entry::search(Key key) const {
  if (const Field* own = record->find(key)) return own;
  const auto found = std::ranges::find(inherited, key, &Field::key);
  return found == inherited.end() ? nullptr : *found;
}

std::string_view Entry::value(Key key) const {
  const Field* field = find(key);
  return field != nullptr ? field->value : std::string_view{};
}

void ConfFile::link_records(std::span<const std::uint32_t> field_counts) {
  std::span<const Field> rest = fields;
  std::span<const Field> pattern;
  for (std::size_t index = 0; index < records.size(); ++index) {
    Record& record = records[index];
    record.fields = rest.first(field_counts[index]);
    if (!std::ranges::equal(pattern, record.fields, {}, &Field::key, &Field::key))
      pattern = record.fields;
    record.pattern = pattern;
    rest = rest.subspan(field_counts[index]);
  }
}

bool ConfFile::holds(FileId id) const {
  return id == file || std::ranges::find(includes, id, &Include::file) != includes.end();
}

std::optional<std::uint64_t> number_of(const Field* field) {
  return field != nullptr ? parse_slurm_number(field->value) : std::nullopt;
}

bool has_word(std::string_view list, std::string_view word) {
  return std::ranges::any_of(
      split(list), [word](std::string_view item) { return equal_ignoring_case(trim(item), word); });
}

}  // namespace slurmtopo
