#include "tools/output/console.hpp"

#include <utility>

#include "tools/output/wrap.hpp"

namespace slurmtopo {

void Console::print(std::string_view text) {
  constexpr std::size_t buffer_size = 65536;
  if (pending_.size() + text.size() > buffer_size) flush();
  if (text.size() > buffer_size) {
    out_.write(text);
  } else {
    pending_ += text;
  }
}

void Console::flush() {
  std::string text = std::exchange(pending_, {});
  out_.write(text);
  text.clear();
  pending_ = std::move(text);
}

void Console::print_aside(std::string_view text) {
  // On a terminal the two streams must keep their order.
  flush();
  err_.write(text);
}

void Console::tell(Tone tone, std::string_view label, std::string_view message,
                   std::string_view help) {
  // One line, so that grep and editors find the file, the place and the cause together.
  std::string text = "slurmtopo: " + err_.palette.paint(tone, label) + ": ";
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

}  // namespace slurmtopo
