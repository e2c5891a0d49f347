#include "tools/system/descriptor.hpp"

#include <cerrno>
#include <system_error>

namespace slurmtopo::sys {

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
