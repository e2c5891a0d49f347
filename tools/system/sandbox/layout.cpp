#include "tools/system/sandbox/layout.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <fstream>

#include "model/base/error.hpp"
#include "model/base/text.hpp"
#include "parsers/conf/config_files.hpp"
#include "tools/system/disk.hpp"

namespace slurmtopo::sys {
namespace {

namespace fs = std::filesystem;

bool is_sandboxes_own(const fs::path& path) {
  return name_below("/run", path) || name_below("/dev", path);
}

bool is_runnable(const fs::path& path) {
  const auto status = disk().status(path);
  return status && S_ISREG(status->st_mode) && (status->st_mode & 0111U) != 0;
}

/// By the paths that bubblewrap needs, which lead through no symlink.
FileContents files_to_mount(const SandboxView& view) {
  FileContents files;
  for (const auto& [path, content] : view.files) {
    files[content ? disk().real_path(path)
                  : disk().real_path(path.parent_path()) / path.filename()] = content;
  }
  for (const fs::path& program : view.disarmed) {
    const fs::path path = disk().real_path(program);
    const auto placed = files.find(path);
    if (placed != files.end() ? placed->second.has_value() : is_runnable(path))
      files[path] = "#!/bin/sh\n";
  }
  return files;
}

/// A file can be mounted over another, but can come or go only in a directory that is made anew.
std::set<fs::path> directories_to_rebuild(const FileContents& files) {
  std::set<fs::path> directories;
  for (const auto& [path, content] : files) {
    if (is_sandboxes_own(path) && content) continue;
    if (content.has_value() == exists(symlink_status(path))) continue;
    fs::path directory = path.parent_path();
    while (!exists(directory)) directory = directory.parent_path();
    directories.insert(directory);
  }
  return directories;
}

bool is_in_any(const std::set<fs::path>& directories, const fs::path& path) {
  return std::ranges::any_of(
      directories, [&](const fs::path& each) { return name_below(each, path).has_value(); });
}

/// A socket on a read-only mount can still be connected to.
std::vector<fs::path> sockets_outside(const std::set<fs::path>& kept) {
  std::set<fs::path> sockets;
  std::ifstream listing("/proc/net/unix");
  for (std::string line; std::getline(listing, line);) {
    const std::size_t start = line.find(" /");
    if (start == std::string::npos) continue;
    std::error_code gone;
    const fs::path path = fs::canonical(line.substr(start + 1), gone);
    if (fs::is_socket(path, gone) && !is_sandboxes_own(path) && !is_in_any(kept, path))
      sockets.insert(path);
  }
  return {sockets.begin(), sockets.end()};
}

Descriptor file_holding(std::string_view content) {
  Descriptor file(::memfd_create("slurmtopo", MFD_CLOEXEC));
  if (!write_all(file.get(), content)) throw Error("a file cannot be copied: " + last_error());
  ::lseek(file.get(), 0, SEEK_SET);
  return file;
}

}  // namespace

SandboxLayout::SandboxLayout(const SandboxView& view) {
  // bubblewrap leaves /proc/sys open to root, who needs no capability to write there.
  add({"--ro-bind", "/", "/", "--proc", "/proc", "--ro-bind", "/proc/sys", "/proc/sys"});
  add_devices();
  add_memory("/run");
  owned.emplace_back("/run");
  std::set<Path> kept;
  for (const Path& given : view.kept) {
    std::error_code absent;
    const Path path = canonical(given, absent);
    if (absent) continue;
    if (is_sandboxes_own(path) && !is_in_any(kept, path)) add({"--ro-bind", path, path});
    kept.insert(path);
  }
  const FileContents files = files_to_mount(view);
  const Path copied = disk().real_path(view.copied_directory);
  std::set<Path> directories = directories_to_rebuild(files);
  directories.insert(copied);
  for (const Path& directory : directories)
    rebuild(directory, files, directory == copied ? view.treatment : nullptr);
  owned.push_back(copied);
  sockets = sockets_outside(kept);
  for (const auto& [path, content] : files) {
    if (!content || name_below("/dev", path)) continue;
    add_copy("--bind-data", file_holding(*content), path);
    in_memory.push_back(path);
  }
}

void SandboxLayout::add(std::initializer_list<std::string> words) {
  options.insert(options.end(), words);
}

void SandboxLayout::add_memory(const Path& directory) {
  add({"--tmpfs", directory});
  in_memory.push_back(directory);
}

void SandboxLayout::add_copy(const std::string& option, Descriptor source, const Path& path) {
  add({option, std::to_string(source.get()), path});
  descriptors.push_back(std::move(source));
  owned.push_back(path);
}

/// Without root, --dev would add a second user namespace, which has no say over the network.
void SandboxLayout::add_devices() {
  add_memory("/dev");
  for (const char* device : {"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"})
    add({"--dev-bind", device, device});
  add({"--symlink", "/proc/self/fd", "/dev/fd", "--dir", "/dev/shm"});
  owned.emplace_back("/dev/shm");
}

void SandboxLayout::rebuild(const Path& directory, const FileContents& files,
                            const decltype(SandboxView::treatment)& treatment) {
  using enum SandboxView::Entry;
  add_memory(directory);
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    const Path& path = entry.path();
    const auto wanted = treatment ? treatment(entry) : read_only;
    if (wanted == left_out || files.contains(path)) continue;
    if (wanted == copied) {
      Descriptor source(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
      if (!source.is_open()) throw Error(quote(path.native()) + " cannot be read: " + last_error());
      copied_bytes += entry.file_size();
      add_copy("--file", std::move(source), path);
    } else if (entry.is_symlink()) {
      add({"--symlink", read_symlink(path), path});
    } else if (entry.is_directory() || entry.is_regular_file()) {
      add({"--ro-bind-try", path, path});
    }
  }
}

}  // namespace slurmtopo::sys
