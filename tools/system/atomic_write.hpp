#pragma once

#include <filesystem>
#include <string_view>

namespace slurmtopo::sys {

/// Replaces a file so that a reader or a crash finds all of the old content or all of the new.
/// It writes through symlinks, and keeps owner, mode and extended attributes. A new file takes
/// them from `like` where that exists. Failure is an `Error`, and leaves the old file.
void write_atomically(const std::filesystem::path& path, std::string_view content,
                      const std::filesystem::path& like = {});

/// Makes the creation, renaming or removal of a directory's files survive a crash.
void sync_directory(const std::filesystem::path& directory);

}  // namespace slurmtopo::sys
