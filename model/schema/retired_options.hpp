#pragma once

#include <cstdint>
#include <string_view>

#include "model/schema/key_table.hpp"

namespace slurmtopo {

/// What to do about a key that Slurm has dropped or renamed. It may be older than the key table.
struct RetiredOption {
  enum class Remedy : std::uint8_t {
    /// Only the admin can tell.
    none,
    /// It had no effect on scheduling.
    remove,
    remove_with_care,
    /// The value moves to the key `successor`.
    rename,
    /// Where it is turned on, the setting `successor` does the same.
    replace,
  };
  /// What the releases that still know the key do with it.
  enum class Reaction : std::uint8_t { obeys, complains, ignores, refuses };

  Section section = Section::global;
  std::string_view name;
  Remedy remedy = Remedy::remove;
  Reaction reaction = Reaction::obeys;
  std::string_view successor;
  /// Where the remedy alone does not say it.
  std::string_view advice;
};

const RetiredOption* find_retired_option(Section section, Key key);

}  // namespace slurmtopo
