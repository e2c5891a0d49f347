#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tools/apply/state_directory.hpp"

/// The changes that apply has made, and the ways back.
namespace slurmtopo::apply {

/// What a rollback undoes: one change, or several as one.
struct Rollback {
  /// The number of the earliest.
  std::uint32_t number = 0;
  ChangeRecord record;
  /// The files that somebody edited between two of them, as the journal names them.
  std::vector<std::filesystem::path> edited_between;
};

/// The newest change that is no rollback and was not rolled back.
std::optional<Rollback> last_change(const StateDirectory& state);

/// Every change after this one. Throws unless all are kept.
Rollback changes_after(const StateDirectory& state, std::uint32_t number);

/// For a terminal, oldest first.
std::string history_text(const StateDirectory& state);

}  // namespace slurmtopo::apply
