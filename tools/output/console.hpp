#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "tools/output/palette.hpp"

namespace slurmtopo {

enum class Exit : std::uint8_t {
  done = 0,
  /// Findings, a difference, a job that does not fit, or a refusal with nothing changed.
  found = 1,
  bad_input = 2,
  restored = 3,
  needs_a_person = 4,
};

/// Results go to stdout, and everything else to stderr.
class Console {
 public:
  struct Stream {
    std::function<void(std::string_view)> write;
    Palette palette;
  };
  Console(Stream out, Stream err, bool is_quiet)
      : out_(std::move(out)), err_(std::move(err)), is_quiet_(is_quiet) {}

  /// For results. They are buffered; a failed write is an `Error`.
  void print(std::string_view text);
  void flush();
  /// Drops the results that are not written yet, so that a failed run leaves no half of them.
  void discard() { pending_.clear(); }

  /// `say` and `note` print nothing under --quiet.
  void say(std::string_view message);
  void note(std::string_view message, std::string_view help = {});
  void warn(std::string_view message, std::string_view help = {});
  void error(std::string_view message, std::string_view help = {});
  /// Text that is already laid out, such as findings or a prompt.
  void print_aside(std::string_view text);

  [[nodiscard]] Palette palette() const { return out_.palette; }
  [[nodiscard]] Palette aside_palette() const { return err_.palette; }
  [[nodiscard]] bool is_quiet() const { return is_quiet_; }

 private:
  void tell(Tone tone, std::string_view label, std::string_view message, std::string_view help);

  Stream out_;
  Stream err_;
  bool is_quiet_;
  std::string pending_;
};

}  // namespace slurmtopo
