#pragma once

#include <unistd.h>

#include <string>
#include <string_view>
#include <utility>

namespace slurmtopo::sys {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) ::close(number_);
  }

  [[nodiscard]] int get() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }

 private:
  int number_;
};

/// A file that needs no disk and leaves nothing behind, for another process to read.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content);

  [[nodiscard]] std::string path() const;

 private:
  Descriptor file_;
};

/// False, with errno set, if not every byte was written.
bool write_all(int descriptor, std::string_view bytes);

/// What errno says.
std::string last_error();

}  // namespace slurmtopo::sys
