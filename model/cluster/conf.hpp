#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/base/source.hpp"
#include "model/base/text.hpp"
#include "model/schema/key.hpp"

namespace slurmtopo {

/// One `Key=Value`.
struct Field {
  Key key;
  /// The key as written.
  std::string_view name;
  /// Without quotes, escapes and continuations.
  std::string_view value;
  /// Of the value, inside any quotes.
  Span span;
  std::uint32_t name_begin = 0;

  [[nodiscard]] Text text() const { return {value, span}; }
  [[nodiscard]] Span name_span() const {
    return {span.file, name_begin, name_begin + static_cast<std::uint32_t>(name.size())};
  }
  /// Key, value and any quotes.
  [[nodiscard]] Span whole_span(const Sources& sources) const;
  /// Of a view into `value`; the whole value's span where escapes have shifted it.
  [[nodiscard]] Span span_of(std::string_view part) const;
};

/// One logical line: at least one field, the first of which says what the line is.
struct Record {
  std::span<const Field> fields;
  /// From the first key to the end of the last value.
  Span span;
  /// Text follows that is no `Key=Value`; a syntax problem reports it.
  bool is_cut_short = false;
  /// The fields of an earlier line with the same keys in the same order, if any. Thousands of node
  /// lines then share one place to look a key up, which stays in the processor's cache.
  std::span<const Field> pattern;

  [[nodiscard]] const Field& head() const { return fields.front(); }
  [[nodiscard]] bool is(Key key) const { return head().key == key; }
  /// The last field with this key, as Slurm takes it, or null.
  [[nodiscard]] const Field* find(Key key) const;
};

/// A `NodeName` or `PartitionName` line, with what the `DEFAULT` lines above it supply.
struct Entry {
  Entry() = default;
  Entry(const Record* line, std::span<const Field* const> defaults);

  const Record* record = nullptr;
  std::span<const Field* const> inherited;

  [[nodiscard]] const Field* find(Key key) const {
    return (key_bits_ & key.bit()) == 0 ? nullptr : search(key);
  }
  /// Empty where the key is not set.
  [[nodiscard]] std::string_view value(Key key) const;

 private:
  [[nodiscard]] const Field* search(Key key) const;

  /// Most look-ups are for keys that the line lacks, and this spares them a walk through memory.
  std::uint64_t key_bits_ = 0;
};

struct Include {
  /// As written, with `%c` filled in.
  Text path;
  /// `no_file` where it could not be read.
  FileId file = no_file;
};

/// A `Key=Value` file with its Includes spliced in. Records point into it, so it only moves.
struct ConfFile {
  ConfFile() = default;
  ConfFile(const ConfFile&) = delete;
  ConfFile& operator=(const ConfFile&) = delete;
  ConfFile(ConfFile&&) = default;
  ConfFile& operator=(ConfFile&&) = default;
  ~ConfFile() = default;

  FileId file = no_file;
  std::vector<Field> fields;
  std::vector<Record> records;
  std::vector<Include> includes;
  /// False if an Include could not be read: then the absence of something proves nothing.
  bool is_complete = true;

  /// Points the records, which have so many fields each, at `fields`, once those have stopped
  /// moving.
  void link_records(std::span<const std::uint32_t> field_counts);
  /// Whether `id` is this file or one that it includes.
  [[nodiscard]] bool holds(FileId id) const;
};

/// As written; nothing where the field is null or holds no number.
std::optional<std::uint64_t> number_of(const Field* field);

/// Whether a comma-separated value such as `TopologyParam` holds `word`, in any case.
bool has_word(std::string_view list, std::string_view word);

}  // namespace slurmtopo
