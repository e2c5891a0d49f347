#include "tools/system/input_stream.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <memory>

#include "model/base/error.hpp"
#include "model/base/limits.hpp"
#include "tools/system/descriptor.hpp"
#include "tools/system/disk.hpp"

namespace slurmtopo::sys {

inventory::ReadSome open_stream(const std::filesystem::path& path) {
  const auto failure = [name = input_name(path)] {
    return Error(fmt::format("cannot read {}: {}", name, last_error()),
                 "name a readable file, or '-' for standard input");
  };
  const auto file =
      std::make_shared<Descriptor>(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                               : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file->is_open()) throw failure();
  // A larger pipe saves most switches between its writer and us. On a file this does nothing.
  ::fcntl(file->get(), F_SETPIPE_SZ, static_cast<int>(limits::mebibyte));
  return [file, failure](std::span<char> room) {
    const ssize_t got = TEMP_FAILURE_RETRY(::read(file->get(), room.data(), room.size()));
    if (got < 0) throw failure();
    return static_cast<std::size_t>(got);
  };
}

}  // namespace slurmtopo::sys
