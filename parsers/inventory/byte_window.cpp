#include "parsers/inventory/byte_window.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "model/error.hpp"
#include "model/limits.hpp"

namespace slurmtopo::inventory {

void ByteWindow::extend(std::size_t needed, std::size_t wanted) {
  // Small enough to stay in the processor's cache between the read and the scan.
  constexpr std::size_t piece = 65536;
  constexpr std::size_t most_held = 2 * limits::config_bytes;
  while (read_ && end_ < wanted) {
    const std::size_t held = end_ - needed;
    if (end_ > limits::inventory_bytes || held > most_held) {
      throw Error(
          fmt::format("{} is larger than the limit of {} MiB", name_,
                      (held > most_held ? most_held : limits::inventory_bytes) / limits::mebibyte),
          "list only the machines of one cluster, and only the fields that are needed");
    }
    if (needed > begin_) std::memmove(bytes_.data(), at(needed), held);
    begin_ = needed;
    if (bytes_.size() < held + piece / 2) bytes_.resize(held + piece);
    const std::size_t got = read_(std::span(bytes_).subspan(held));
    end_ += got;
    if (got == 0) read_ = nullptr;
  }
}

std::string ByteWindow::take_all() {
  extend(0, std::numeric_limits<std::size_t>::max());
  bytes_.resize(end_);
  return std::move(bytes_);
}

}  // namespace slurmtopo::inventory
