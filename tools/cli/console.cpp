#include "tools/cli/console.hpp"

#include <cstdlib>
#include <utility>

#include "model/base/error.hpp"
#include "tools/output/wrap.hpp"
#include "tools/system/descriptor.hpp"

namespace slurmtopo::commands {
namespace {

Palette palette_for(int descriptor, std::string_view colour) {
  if (colour != "auto") return {colour == "always"};
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return {(no_colour == nullptr || *no_colour == '\0') &&
          (terminal == nullptr || std::string_view(terminal) != "dumb") &&
          ::isatty(descriptor) == 1};
}

void write_results(std::string_view text) {
  if (!sys::write_all(STDOUT_FILENO, text)) {
    throw Error("cannot write to standard output: " + sys::last_error(),
                "the output is incomplete: do not use it");
  }
}

}  // namespace

Console::Console(std::string_view colour, bool is_quiet)
    : out_palette_(palette_for(STDOUT_FILENO, colour)),
      err_palette_(palette_for(STDERR_FILENO, colour)),
      is_quiet_(is_quiet) {}

void Console::print(std::string_view text) {
  constexpr std::size_t buffer_size = 65536;
  if (pending_.size() + text.size() > buffer_size) flush();
  if (text.size() > buffer_size) {
    write_results(text);
  } else {
    pending_ += text;
  }
}

void Console::flush() {
  std::string text = std::exchange(pending_, {});
  write_results(text);
  text.clear();
  pending_ = std::move(text);
}

void Console::print_aside(std::string_view text) {
  // On a terminal the two streams must keep their order.
  flush();
  sys::write_all(STDERR_FILENO, text);
}

void Console::tell(Tone tone, std::string_view label, std::string_view message,
                   std::string_view help) {
  // One line, so that grep and editors find the file, the place and the cause together.
  std::string text = "slurmtopo: " + err_palette_.paint(tone, label) + ": ";
  text.append(message) += '\n';
  if (!help.empty()) text += wrap("  help: ", help, 4);
  print_aside(text);
}

void Console::say(std::string_view message) {
  if (!is_quiet_) print_aside(wrap("", message, 2));
}

void Console::note(std::string_view message, std::string_view help) {
  if (!is_quiet_) tell(Tone::info, "note", message, help);
}

void Console::warn(std::string_view message, std::string_view help) {
  tell(Tone::caution, "warning", message, help);
}

void Console::error(std::string_view message, std::string_view help) {
  tell(Tone::bad, "error", message, help);
}

}  // namespace slurmtopo::commands
