#include "tools/system/atomic_write.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <cerrno>
#include <cstdlib>

#include "model/base/limits.hpp"
#include "model/base/text.hpp"
#include "tools/system/descriptor.hpp"

namespace slurmtopo::sys {
namespace {

namespace fs = std::filesystem;

std::string draft_prefix(const fs::path& target) {
  return "." + target.filename().native() + ".draft-";
}

bool copy_extended_attributes(const fs::path& from, int to) {
  std::string names(XATTR_LIST_MAX, '\0');
  const ssize_t size = ::listxattr(from.c_str(), names.data(), names.size());
  if (size < 0) return errno == ENOTSUP;
  names.resize(static_cast<std::size_t>(size));
  std::string value(XATTR_SIZE_MAX, '\0');
  for (const std::string_view view : split(names, {"\0", 1})) {
    const std::string name(view);
    const ssize_t length = ::getxattr(from.c_str(), name.c_str(), value.data(), value.size());
    if (length < 0) return false;
    if (::fsetxattr(to, name.c_str(), value.data(), static_cast<std::size_t>(length), 0) != 0 &&
        errno != ENOTSUP) {
      return false;
    }
  }
  return true;
}

/// Only root can give a file away. That must not change who owns a file that exists.
enum class Owner : std::uint8_t { required, if_allowed };

bool copy_attributes(const fs::path& from, int to, Owner owner) {
  struct stat status{};
  if (::stat(from.c_str(), &status) != 0) {
    const mode_t mask = ::umask(0);
    ::umask(mask);
    return ::fchmod(to, DEFFILEMODE & ~mask) == 0;
  }
  const bool is_owned = ::fchown(to, status.st_uid, status.st_gid) == 0;
  return (is_owned || owner == Owner::if_allowed) && copy_extended_attributes(from, to) &&
         ::fchmod(to, status.st_mode & ALLPERMS) == 0;
}

}  // namespace

WriteError write_failure(const fs::path& path, std::string_view reason) {
  return WriteError(fmt::format("cannot write {}: {}", quote(path.native()), reason),
                    "check the directory, its permissions and its free space");
}

fs::path link_target(fs::path path) {
  std::error_code not_a_link;
  for (std::size_t hops = 0; hops < limits::nesting; ++hops) {
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

void write_atomically(const fs::path& path, std::string_view content, const fs::path& like) {
  const fs::path target = link_target(path);
  std::error_code absent;
  const fs::file_status status = fs::symlink_status(target, absent);
  if (fs::exists(status) && !fs::is_regular_file(status))
    throw write_failure(path, "it is not a regular file");
  std::string draft = target.parent_path() / (draft_prefix(target) + "XXXXXX");
  const Descriptor file(::mkostemp(draft.data(), O_CLOEXEC));
  if (!file.is_open()) throw write_failure(path, last_error());
  const bool has_attributes = fs::exists(status)
                                  ? copy_attributes(target, file.get(), Owner::required)
                                  : copy_attributes(like, file.get(), Owner::if_allowed);
  if (!has_attributes || !write_all(file.get(), content) || ::fsync(file.get()) != 0 ||
      ::rename(draft.c_str(), target.c_str()) != 0) {
    const std::string reason = last_error();
    ::unlink(draft.c_str());
    throw write_failure(path, reason);
  }
  sync_directory(target.parent_path());
}

void remove_drafts(const fs::path& path) {
  const fs::path target = link_target(path);
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(target.parent_path() / ".", absent)) {
    if (entry.path().filename().native().starts_with(draft_prefix(target))) {
      ::unlink(entry.path().c_str());
    }
  }
}

void remove_file(const fs::path& path) {
  std::error_code absent;
  if (!fs::exists(fs::symlink_status(path, absent))) return;
  if (::unlink(path.c_str()) != 0) throw write_failure(path, last_error());
  sync_directory(path.parent_path());
}

void make_directories(const fs::path& directory) {
  std::error_code absent;
  if (directory.empty() || fs::exists(directory, absent)) return;
  make_directories(directory.parent_path());
  if (::mkdir(directory.c_str(), S_IRWXU) != 0) throw write_failure(directory, last_error());
  const Descriptor made(::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!copy_attributes(directory.parent_path() / ".", made.get(), Owner::if_allowed)) {
    throw write_failure(directory, last_error());
  }
  sync_directory(directory.parent_path());
}

void sync_directory(const fs::path& directory) {
  const Descriptor handle(::open((directory / ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // Some network file systems cannot sync a directory; the change itself is made.
  if (handle.is_open()) ::fsync(handle.get());
}

}  // namespace slurmtopo::sys
