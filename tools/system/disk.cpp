#include "tools/system/disk.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/xattr.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "model/base/limits.hpp"
#include "model/base/text.hpp"
#include "tools/system/descriptor.hpp"

namespace slurmtopo::sys {
namespace {

namespace fs = std::filesystem;

FileContent failed_read(std::string reason) {
  return {.status = FileContent::Status::failed, .reason = std::move(reason)};
}

FileContent read_to_end(int descriptor) {
  constexpr std::size_t limit = limits::config_bytes;
  const auto too_large = [] {
    return failed_read(
        fmt::format("it is larger than the limit of {} MiB", limit / limits::mebibyte));
  };
  struct stat status{};
  if (::fstat(descriptor, &status) != 0) return failed_read(last_error());
  const auto expected = static_cast<std::size_t>(status.st_size);
  if (expected > limit) return too_large();
  constexpr std::size_t pipe_size = 65536;
  std::string bytes(S_ISREG(status.st_mode) ? expected + 1 : pipe_size, '\0');
  for (std::size_t size = 0;;) {
    if (size > limit) return too_large();
    if (size == bytes.size()) bytes.resize(std::min(2 * size, limit + 1));
    const ssize_t got = TEMP_FAILURE_RETRY(::read(descriptor, &bytes[size], bytes.size() - size));
    if (got < 0) return failed_read(last_error());
    if (got == 0) {
      bytes.resize(size);
      return {.status = FileContent::Status::read, .bytes = std::move(bytes), .reason = {}};
    }
    size += static_cast<std::size_t>(got);
  }
}

FileContent open_and_read(const std::filesystem::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file.is_open() ? read_to_end(file.get()) : failed_read(last_error());
}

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

bool has_access_list(const fs::path& path) {
  return ::getxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
}

bool copy_attributes(const fs::path& from, int to, Owner owner, std::optional<mode_t> wanted = {}) {
  struct stat status{};
  if (::stat(from.c_str(), &status) != 0) {
    const mode_t mask = ::umask(0);
    ::umask(mask);
    return ::fchmod(to, wanted.value_or(DEFFILEMODE & ~mask)) == 0;
  }
  mode_t mode = wanted.value_or(status.st_mode & ALLPERMS);
  constexpr auto same = static_cast<id_t>(-1);
  if (::fchown(to, status.st_uid, same) != 0 && owner == Owner::required) return false;
  if (::fchown(to, same, status.st_gid) != 0) {
    // The file gets our group, which must gain nothing. Root loses nothing by that.
    const mode_t without_group = (mode & ~mode_t{S_IRWXG}) | ((mode & S_IRWXO) << 3U);
    const bool locks_out = (mode & S_IRGRP) > (without_group & S_IRGRP) &&
                           (status.st_gid != 0 || has_access_list(from));
    if (locks_out && owner == Owner::required) {
      errno = EPERM;
      return false;
    }
    mode = without_group;
  }
  return copy_extended_attributes(from, to) && ::fchmod(to, mode) == 0;
}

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

void sync_directory(const fs::path& directory) {
  const Descriptor handle(::open((directory / ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // Some network file systems cannot sync a directory; the change itself is made.
  if (handle.is_open()) ::fsync(handle.get());
}

Descriptor open_private(const fs::path& path, int flags) {
  return Descriptor(
      ::open(path.c_str(), flags | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR));
}

class LocalDisk final : public Disk {
 public:
  [[nodiscard]] FileContent read(const std::filesystem::path& path) const override {
    struct stat found{};
    if (::stat(path.c_str(), &found) != 0) {
      if (errno == EACCES || errno == EIO) return failed_read(last_error());
      return {.reason = last_error()};
    }
    if (!S_ISREG(found.st_mode)) {
      return {.status = FileContent::Status::special, .reason = "it is not a regular file"};
    }
    return open_and_read(path);
  }

  [[nodiscard]] std::optional<FileStatus> status(const Path& path) const override {
    FileStatus found{};
    if (::stat(path.c_str(), &found) != 0) return std::nullopt;
    found.has_acl = has_access_list(path);
    return found;
  }

  [[nodiscard]] Path read_link(const Path& path) const override {
    std::error_code not_a_link;
    return fs::read_symlink(path, not_a_link);
  }

  [[nodiscard]] Path real_path(const Path& path) const override {
    std::error_code unreachable;
    const Path real = fs::weakly_canonical(fs::absolute(link_target(path)), unreachable);
    return unreachable ? Files::real_path(path) : real;
  }

  [[nodiscard]] std::vector<std::string> list(const Path& directory) const override {
    std::vector<std::string> names;
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(directory / ".", absent))
      names.push_back(entry.path().filename());
    return names;
  }

  void write(const fs::path& path, std::string_view content, const fs::path& like,
             std::optional<mode_t> mode) override {
    const fs::path target = link_target(path);
    std::error_code absent;
    const fs::file_status status = fs::symlink_status(target, absent);
    if (fs::exists(status) && !fs::is_regular_file(status))
      throw write_failure(path, "it is not a regular file");
    std::string draft = target.parent_path() / (draft_prefix(target) + "XXXXXX");
    const Descriptor file(::mkostemp(draft.data(), O_CLOEXEC));
    if (!file.is_open()) throw write_failure(path, last_error());
    const bool has_attributes = fs::exists(status)
                                    ? copy_attributes(target, file.get(), Owner::required, mode)
                                    : copy_attributes(like, file.get(), Owner::if_allowed, mode);
    if (!has_attributes || !write_all(file.get(), content) || ::fsync(file.get()) != 0 ||
        ::rename(draft.c_str(), target.c_str()) != 0) {
      const std::string reason = last_error();
      ::unlink(draft.c_str());
      throw write_failure(path, reason);
    }
    sync_directory(target.parent_path());
  }

  void remove_drafts(const fs::path& path) override {
    const fs::path target = link_target(path);
    for (const std::string& name : list(target.parent_path())) {
      if (name.starts_with(draft_prefix(target))) ::unlink((target.parent_path() / name).c_str());
    }
  }

  void remove(const fs::path& path) override {
    std::error_code absent;
    if (!fs::exists(fs::symlink_status(path, absent))) return;
    if (::unlink(path.c_str()) != 0) throw write_failure(path, last_error());
    sync_directory(path.parent_path());
  }

  void make_directories(const fs::path& directory, Access access) override {
    std::error_code absent;
    if (directory.empty() || fs::exists(directory, absent)) return;
    make_directories(directory.parent_path(), access);
    if (::mkdir(directory.c_str(), S_IRWXU) != 0 && errno != EEXIST)
      throw write_failure(directory, last_error());
    const Descriptor made(::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (access == Access::as_parent &&
        !copy_attributes(directory.parent_path() / ".", made.get(), Owner::if_allowed)) {
      throw write_failure(directory, last_error());
    }
    sync_directory(directory.parent_path());
  }

  void append(const Path& path, std::string_view text) override {
    const Descriptor file = open_private(path, O_WRONLY | O_APPEND);
    if (!file.is_open() || !write_all(file.get(), text)) throw write_failure(path, last_error());
  }

  void remove_tree(const Path& directory) override {
    std::error_code error;
    fs::remove_all(directory, error);
    if (error) throw write_failure(directory, error.message());
  }

  void move(const Path& from, const Path& to) override {
    if (::rename(from.c_str(), to.c_str()) != 0) throw write_failure(to, last_error());
    sync_directory(to.parent_path());
    sync_directory(from.parent_path());
  }

  void make_link(const Path& path, const Path& target) override {
    if (::symlink(target.c_str(), path.c_str()) != 0) throw write_failure(path, last_error());
    sync_directory(path.parent_path());
  }

  std::shared_ptr<void> try_lock(const Path& path) override {
    auto file = std::make_shared<Descriptor>(open_private(path, O_RDWR));
    if (file->is_open() && ::flock(file->get(), LOCK_EX | LOCK_NB) == 0) return file;
    if (errno == EWOULDBLOCK) return nullptr;
    throw write_failure(path, last_error());
  }
};

}  // namespace

std::optional<std::string> Disk::why_untrusted(const Path& path) const {
  const auto file = status(path);
  if (!file) return read(path).reason;
  if (file->st_uid != 0 && file->st_uid != ::geteuid())
    return fmt::format("it belongs to user {}", file->st_uid);
  if ((file->st_mode & S_IWOTH) != 0) return "everyone may write to it";
  if ((file->st_mode & S_IWGRP) != 0) return "its group may write to it";
  return std::nullopt;
}

Disk& disk() {
  static LocalDisk local;
  return local;
}

std::string read_input(const std::filesystem::path& path) {
  FileContent content = path == "-" ? read_to_end(STDIN_FILENO) : open_and_read(path);
  if (content.status != FileContent::Status::read) {
    throw Error(fmt::format("cannot read {}: {}", input_name(path), content.reason),
                "name a readable file, or '-' for standard input");
  }
  return std::move(content.bytes);
}

std::string input_name(const std::filesystem::path& path) {
  return path == "-" ? "<stdin>" : printable(path.native());
}

}  // namespace slurmtopo::sys
