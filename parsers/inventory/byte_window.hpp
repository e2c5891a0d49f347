#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace slurmtopo::inventory {

/// Fills the start of a buffer and says how much of it; 0 is the end.
using ReadSome = std::function<std::size_t(std::span<char>)>;

/// The part of a stream that is still needed, so that a large inventory is never held whole.
/// Offsets count from the start of the stream.
class ByteWindow {
 public:
  /// `name` is printable, for messages.
  ByteWindow(std::string name, ReadSome read) : name_(std::move(name)), read_(std::move(read)) {}
  /// For a text that is in memory.
  ByteWindow(std::string name, std::string text)
      : name_(std::move(name)), bytes_(std::move(text)), end_(bytes_.size()) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t end() const { return end_; }
  [[nodiscard]] const char* at(std::size_t offset) const { return &bytes_[offset - begin_]; }
  [[nodiscard]] std::string_view from(std::size_t offset) const {
    return {at(offset), end_ - offset};
  }

  /// Reads until `wanted` is the end, or the stream is over. Bytes before `needed` may go, and
  /// views into the window are void. Throws past the limit on size.
  void extend(std::size_t needed, std::size_t wanted);

  /// The whole stream, of which nothing may have gone.
  std::string take_all();

 private:
  std::string name_;
  ReadSome read_;
  std::string bytes_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace slurmtopo::inventory
