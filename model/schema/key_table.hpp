#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "model/schema/key.hpp"

/// What each release of Slurm knows by name. The rows come from model/releases/generate_tables.py.
namespace slurmtopo {

/// "slurm.conf", or "a NodeName line".
std::string_view to_string(Section section);

/// The keys that may follow `head` on its line; nothing where it must stand alone.
std::optional<Section> section_after(Section file, Key head);
/// Whether `rest` holds the keys that may follow some key of `file`.
bool continues(Section file, Section rest);

/// As Slurm spells it; the key must be one of Slurm's.
std::string_view name_of(Key key);
/// Null where this release does not know the key.
const KeySpec* find_key(Section section, Key key, const Release& release);
/// From the first release that knows the key to the last.
std::optional<Behaviour> releases_with_key(Section section, Key key);

/// The largest number that a key of this type holds; 0 for other types.
std::uint64_t largest_value(ValueType type);

/// A closed set of values.
enum class Vocabulary : std::uint8_t {
  accounting_enforce,
  debug_flag,
  health_check_state,
  log_level,
  /// With their kind, as in "select/cons_tres". Only these are case-sensitive.
  plugin,
  preempt_mode,
  prolog_flag,
  reconfig_flag,
  select_parameter,
  task_parameter,
};

bool knows_word(Vocabulary vocabulary, std::string_view word, const Release& release);
std::vector<std::string_view> known_words(Vocabulary vocabulary, const Release& release);
/// From the first release that knows the word to the last.
std::optional<Behaviour> releases_with_word(Vocabulary vocabulary, std::string_view word);

}  // namespace slurmtopo
