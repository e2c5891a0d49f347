#include "parsers/inventory/byte_window.hpp"

#include <fmt/format.h>

#include <cstring>
#include <limits>

#include "model/base/error.hpp"
#include "model/base/limits.hpp"

namespace slurmtopo::inventory {

void ByteWindow::extend(std::size_t needed, std::size_t wanted) {
  // Small enough to stay in the processor's cache between the read and the scan.
  constexpr std::size_t piece = 65536;
  const auto too_large = [this](std::size_t limit) {
    return Error(
        fmt::format("{} is larger than the limit of {} MiB", name_, limit / limits::mebibyte),
        "list only the machines of one cluster, and only the fields that are needed");
  };
  while (read_ && end_ < wanted) {
    const std::size_t held = end_ - needed;
    if (held > limits::held_inventory_bytes) throw too_large(limits::held_inventory_bytes);
    if (end_ > limits::inventory_bytes) throw too_large(limits::inventory_bytes);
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
