#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

/// A change to some files, stored so that it can be undone. docs/applying.md gives the format.
namespace slurmtopo::apply {

/// What stands at a path.
struct FileState {
  /// Nothing where there is no file.
  std::optional<std::string> content;
  /// A file whose owner, mode and attributes it takes if it has to be created.
  std::filesystem::path like;
  /// What the path points to, if it is a symlink.
  std::filesystem::path link;
};

struct FileStep {
  /// Relative to the config directory, unless it lies outside.
  std::filesystem::path name;
  FileState before;
  FileState after;
};

struct ChangeRecord {
  /// When it began, in UTC.
  std::string time;
  /// For a rollback, the number of the backup that it returned to.
  std::optional<std::uint32_t> undoes;
  /// In the order of writing.
  std::vector<FileStep> steps;
};

/// Creates `directory`, and points the record's `like`s at the copies in it. Until this has
/// returned, `read_record` finds nothing there.
void write_record(const std::filesystem::path& directory, ChangeRecord& record);
/// Nothing if the record was never completed; one that is damaged is an `Error`.
std::optional<ChangeRecord> read_record(const std::filesystem::path& directory);
/// Removes it so that a kill leaves no half of a record.
void remove_record(const std::filesystem::path& directory);

/// Makes `path` what `state` says, atomically. It writes nothing where that is so already.
void install(const std::filesystem::path& path, const FileState& state);

}  // namespace slurmtopo::apply
