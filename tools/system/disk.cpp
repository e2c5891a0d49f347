#include "tools/system/disk.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "model/base/error.hpp"
#include "model/base/limits.hpp"
#include "model/base/text.hpp"
#include "tools/system/descriptor.hpp"

namespace slurmtopo::sys {
namespace {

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

class Disk final : public Files {
 public:
  [[nodiscard]] FileContent read(const std::filesystem::path& path) const override {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
      if (errno == EACCES || errno == EIO) return failed_read(last_error());
      return {.reason = last_error()};
    }
    if (!S_ISREG(status.st_mode)) {
      return {.status = FileContent::Status::special, .reason = "it is not a regular file"};
    }
    return open_and_read(path);
  }
};

}  // namespace

const Files& disk() {
  static const Disk files;
  return files;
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
