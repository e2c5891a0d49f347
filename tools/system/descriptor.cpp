#include "tools/system/descriptor.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace slurmtopo::sys {

MemoryFile::MemoryFile(std::string_view content) : file_(::memfd_create("slurmtopo", MFD_CLOEXEC)) {
  if (!write_all(file_.get(), content)) throw std::system_error(errno, std::generic_category());
}

std::string MemoryFile::path() const {
  // Through our own process, since a wrapper may close the descriptors that it inherits.
  return std::filesystem::canonical("/proc/self") / "fd" / std::to_string(file_.get());
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(descriptor, bytes.data(), bytes.size()));
    if (written < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace slurmtopo::sys
