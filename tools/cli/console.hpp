#pragma once

#include <string>
#include <string_view>

#include "tools/output/palette.hpp"

namespace slurmtopo::commands {

/// Results go to stdout, and everything else to stderr.
class Console {
 public:
  /// `colour` is auto, always or never.
  Console(std::string_view colour, bool is_quiet);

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

  [[nodiscard]] Palette palette() const { return out_palette_; }
  [[nodiscard]] Palette aside_palette() const { return err_palette_; }
  [[nodiscard]] bool is_quiet() const { return is_quiet_; }

 private:
  void tell(Tone tone, std::string_view label, std::string_view message, std::string_view help);

  Palette out_palette_;
  Palette err_palette_;
  bool is_quiet_;
  std::string pending_;
};

}  // namespace slurmtopo::commands
