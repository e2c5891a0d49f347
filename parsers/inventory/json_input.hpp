#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <tao/pegtl.hpp>

#include "model/base/source.hpp"
#include "parsers/inventory/byte_window.hpp"

namespace slurmtopo::inventory {

/// A PEGTL input over a window. PEGTL's own buffer_input counts lines at every byte and must hold
/// whatever a rule may return to, which costs too much time and memory here. Only json_scan.cpp
/// includes this.
class JsonInput {
 public:
  using iterator_t = std::size_t;  // NOLINT(readability-identifier-naming): PEGTL's name
  using eol_t = tao::pegtl::eol::lf_crlf;

  JsonInput(ByteWindow& window, std::size_t start)
      : window_(&window), offset_(start), settled_(start), line_start_(start) {}

  // What PEGTL asks of an input.

  [[gnu::always_inline]] std::size_t size(std::size_t wanted) {
    if (window_->end() - offset_ < wanted) [[unlikely]] {
      window_->extend(settled_, offset_ + wanted);
    }
    return window_->end() - offset_;
  }
  bool empty() { return size(1) == 0; }
  [[nodiscard]] const char* current() const { return window_->at(offset_); }
  [[nodiscard]] char peek_char(std::size_t ahead = 0) const {
    return *window_->at(offset_ + ahead);
  }
  [[nodiscard]] std::uint8_t peek_uint8(std::size_t ahead = 0) const {
    return static_cast<std::uint8_t>(peek_char(ahead));
  }
  void bump(std::size_t count = 1) { offset_ += count; }
  void bump_in_this_line(std::size_t count = 1) { offset_ += count; }
  /// Goes back where a rule fails. It does not serve `at` and `not_at`, which the scanner avoids.
  template <tao::pegtl::rewind_mode Mode>
  struct Mark {
    static constexpr bool rewinds = Mode == tao::pegtl::rewind_mode::required;
    static constexpr auto next_rewind_mode = rewinds ? tao::pegtl::rewind_mode::active : Mode;
    JsonInput* input;
    std::size_t offset;

    bool operator()(bool matches) const {
      if (rewinds && !matches) input->offset_ = offset;
      return matches;
    }
  };
  template <tao::pegtl::rewind_mode Mode>
  Mark<Mode> mark() {
    return {this, offset_};
  }
  [[nodiscard]] std::size_t iterator() const { return offset_; }

  // What the scanner adds.

  [[nodiscard]] const std::string& name() const { return window_->name(); }
  /// Promises that no rule returns to before this point, except to fail.
  void settle() { settled_ = offset_; }
  [[nodiscard]] std::string_view since_settled() const {
    return {window_->at(settled_), offset_ - settled_};
  }
  /// Undoes what the rules that failed have rewound.
  void return_to_failure() { offset_ = std::max(offset_, settled_); }
  [[nodiscard]] Position place() const {
    return {line_, static_cast<std::uint32_t>(offset_ - line_start_ + 1)};
  }
  /// Columns count characters.
  void count_as_one_column(std::size_t bytes) { line_start_ += bytes - 1; }

  /// The grammar asks for white space around every token, and mostly there is none.
  [[gnu::always_inline]] bool may_be_at_white_space() { return size(1) > 0 && peek_uint8() <= ' '; }

  /// JSON has line breaks nowhere else, so this is where lines are counted.
  bool skip_white_space() {
    const std::size_t start = offset_;
    while (may_be_at_white_space()) {
      const char c = peek_char();
      if (c != ' ' && c != '\n' && c != '\t' && c != '\r') break;
      ++offset_;
      if (c == '\n') {
        ++line_;
        line_start_ = offset_;
        skip_until([](std::uint64_t word) { return word ^ each_byte(' '); });
      }
      settle();
    }
    return offset_ != start;
  }

  /// Skips ASCII that stands for itself in a string. It may stop early.
  void skip_plain_letters() {
    skip_until([](std::uint64_t word) {
      // A subtraction sets the top bit of the first byte that it takes below zero.
      return (word | (word - each_byte(' ')) | ((word ^ each_byte('"')) - each_byte(1)) |
              ((word ^ each_byte('\\')) - each_byte(1))) &
             each_byte(0x80);
    });
  }

 private:
  static constexpr std::uint64_t each_byte(std::uint8_t byte) {
    return byte * std::uint64_t{0x0101010101010101};
  }

  /// Eight bytes at a time, to the first byte in which `stops` sets a bit.
  template <class Stops>
  void skip_until(Stops stops) {
    if constexpr (std::endian::native != std::endian::little) return;
    std::size_t offset = offset_;
    for (std::uint64_t word = 0; offset + sizeof word <= window_->end(); offset += sizeof word) {
      std::memcpy(&word, window_->at(offset), sizeof word);
      if (const std::uint64_t found = stops(word); found != 0) {
        offset += static_cast<std::size_t>(std::countr_zero(found)) / 8;
        break;
      }
    }
    offset_ = offset;
  }

  ByteWindow* window_;
  std::size_t offset_;
  std::size_t settled_;
  std::size_t line_start_;
  std::uint32_t line_ = 1;
};

}  // namespace slurmtopo::inventory
