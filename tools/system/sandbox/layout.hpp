#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/system/descriptor.hpp"

namespace slurmtopo::sys {

/// By path; no content means that there is no such file.
using FileContents = std::map<std::filesystem::path, std::optional<std::string>>;

/// How a sandbox's files differ from the host's, which are otherwise all there, and read-only.
struct SandboxView {
  enum class Entry : std::uint8_t { copied, read_only, left_out };

  /// These can be written, in memory.
  FileContents files;
  /// So can this, which starts with the entries that `treatment` gives it.
  std::filesystem::path copied_directory;
  std::function<Entry(const std::filesystem::directory_entry&)> treatment;
  /// Each of these does nothing and exits with 0, if it is a program.
  std::set<std::filesystem::path> disarmed;
  /// What stays in reach: no other socket of the host does, and nothing else in /run.
  std::set<std::filesystem::path> kept;
  /// Of all that can be written.
  uid_t owner = 0;
};

/// A view as bubblewrap builds it.
struct SandboxLayout {
  explicit SandboxLayout(const SandboxView& view);

  std::vector<std::string> options;
  /// Those that the options name.
  std::vector<Descriptor> descriptors;
  /// The mount points that are backed by memory.
  std::vector<std::filesystem::path> in_memory;
  /// What is to be given to the owner.
  std::vector<std::filesystem::path> owned;
  /// The host's, to be covered: bubblewrap 0.4 cannot mount anything on a socket.
  std::vector<std::filesystem::path> sockets;
  std::uint64_t copied_bytes = 0;

 private:
  using Path = std::filesystem::path;

  void add(std::initializer_list<std::string> words);
  void add_memory(const Path& directory);
  void add_copy(const std::string& option, Descriptor source, const Path& path);
  void add_devices();
  void rebuild(const Path& directory, const FileContents& files,
               const decltype(SandboxView::treatment)& treatment);
};

}  // namespace slurmtopo::sys
