#include "tests/support/fake_disk.hpp"

#include <ranges>

namespace slurmtopo::testing {

void FakeDisk::put(const Path& path, std::string content) {
  for (Path above = path.parent_path(); !exists(above); above = above.parent_path()) {
    entries[above].mode = S_IFDIR | 0755;
  }
  entries[path].content = std::move(content);
}

FileContent FakeDisk::read(const Path& path) const {
  const auto entry = entries.find(real_path(path));
  if (entry == entries.end()) return {};
  if (!S_ISREG(entry->second.mode)) {
    return {.status = FileContent::Status::special, .reason = "it is not a regular file"};
  }
  return {.status = FileContent::Status::read, .bytes = entry->second.content, .reason = {}};
}

std::optional<sys::FileStatus> FakeDisk::status(const Path& path) const {
  const auto entry = entries.find(real_path(path));
  if (entry == entries.end()) return std::nullopt;
  sys::FileStatus found{};
  found.st_ino = hash_value(entry->first);
  found.st_mode = entry->second.mode;
  found.st_ctim.tv_sec = entry->second.changed;
  found.st_mtim.tv_sec = entry->second.modified;
  found.st_size = std::ssize(entry->second.content);
  return found;
}

FakeDisk::Path FakeDisk::read_link(const Path& path) const {
  const auto entry = entries.find(path.lexically_normal());
  return entry != entries.end() && S_ISLNK(entry->second.mode) ? entry->second.content : "";
}

FakeDisk::Path FakeDisk::real_path(const Path& path) const {
  Path real;
  for (const Path& part : path) {
    if (part.empty() || part == ".") continue;
    real = part == ".." ? real.parent_path() : real / part;
    if (const Path target = read_link(real); !target.empty())
      real = real_path(real.parent_path() / target);
  }
  return real;
}

std::vector<std::string> FakeDisk::list(const Path& directory) const {
  std::vector<std::string> names;
  for (const Path& path : tree_at(directory)) {
    if (path.parent_path() == directory) names.push_back(path.filename());
  }
  return names;
}

void FakeDisk::write(const Path& path, std::string_view content, const Path& like,
                     std::optional<mode_t> mode) {
  const Path target = real_path(path);
  begin_change(target);
  const auto model = status(exists(target) ? target : like);
  entries[target] = {std::string(content), model ? model->st_mode : Entry().mode};
  if (mode) entries[target].mode = S_IFREG | *mode;
}

void FakeDisk::append(const Path& path, std::string_view text) {
  begin_change(path);
  entries[path].content += text;
}

void FakeDisk::remove(const Path& path) {
  if (!entries.contains(path)) return;
  begin_change(path);
  entries.erase(path);
}

void FakeDisk::remove_tree(const Path& directory) {
  const auto paths = tree_at(directory);
  for (const Path& path : std::views::reverse(paths)) remove(path);
}

void FakeDisk::move(const Path& from, const Path& to) {
  begin_change(to);
  if (!entries.contains(from) || !list(to).empty())
    throw sys::WriteError("cannot move " + from.native());
  for (const Path& path : tree_at(from)) {
    entries[to.native() + path.native().substr(from.native().size())] =
        entries.extract(path).mapped();
  }
}

void FakeDisk::make_link(const Path& path, const Path& target) {
  begin_change(path);
  entries[path] = {target, S_IFLNK};
}

void FakeDisk::make_directories(const Path& directory, Access access) {
  if (exists(directory)) return;
  make_directories(directory.parent_path(), access);
  begin_change(directory);
  entries[directory].mode =
      access == Access::owner_only ? S_IFDIR | S_IRWXU : entries.at(directory.parent_path()).mode;
}

std::shared_ptr<void> FakeDisk::try_lock(const Path& path) {
  if (!locks_[path].expired()) return nullptr;
  if (!exists(path)) append(path, "");
  auto lock = std::make_shared<bool>();
  locks_[path] = lock;
  return lock;
}

void FakeDisk::begin_change(const Path& path) const {
  before_change(path);
  if (!exists(path.parent_path())) throw sys::WriteError("no directory for " + path.native());
}

std::vector<FakeDisk::Path> FakeDisk::tree_at(const Path& path) const {
  std::vector<Path> paths;
  for (const auto& [name, entry] : entries) {
    if (name == path || name.native().starts_with(path.native() + "/")) paths.push_back(name);
  }
  return paths;
}

}  // namespace slurmtopo::testing
