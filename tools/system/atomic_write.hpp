#pragma once

#include <filesystem>
#include <string_view>

#include "model/base/error.hpp"

namespace slurmtopo::sys {

class WriteError : public Error {
 public:
  using Error::Error;
};
WriteError write_failure(const std::filesystem::path& path, std::string_view reason);

/// The file behind any symlinks, even if it does not exist yet.
std::filesystem::path link_target(std::filesystem::path path);

/// Replaces a file so that a reader or a crash finds all of the old content or all of the new.
/// It writes through symlinks, and keeps owner, mode and extended attributes. A new file takes
/// them from `like` where that exists. Failure is an `Error`, and leaves the old file.
void write_atomically(const std::filesystem::path& path, std::string_view content,
                      const std::filesystem::path& like = {});

/// Removes what a killed `write_atomically` of this path has left.
void remove_drafts(const std::filesystem::path& path);

/// Removes a file, or the symlink to one, if it is there.
void remove_file(const std::filesystem::path& path);

/// Creates the directories that are missing, each with the owner and mode of its parent.
void make_directories(const std::filesystem::path& directory);

/// Makes the creation, renaming or removal of a directory's files survive a crash.
void sync_directory(const std::filesystem::path& directory);

}  // namespace slurmtopo::sys
