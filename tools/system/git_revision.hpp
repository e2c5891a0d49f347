#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "parsers/conf/files.hpp"

namespace slurmtopo::sys {

/// The files of a git work tree as they were in one revision. Those outside it are the disk's.
class GitRevision final : public Files {
 public:
  /// A directory that is in no repository, or a name that is no revision, is an `Error`.
  GitRevision(std::filesystem::path directory, const std::string& revision);

  [[nodiscard]] FileContent read(const std::filesystem::path& path) const override;

 private:
  struct Item {
    std::string object;
    bool is_link = false;
  };
  [[nodiscard]] std::string git(std::vector<std::string> arguments) const;

  std::filesystem::path top_;
  /// By their absolute paths.
  std::map<std::filesystem::path, Item> items_;
};

}  // namespace slurmtopo::sys
