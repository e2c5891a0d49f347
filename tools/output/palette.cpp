#include "tools/output/palette.hpp"

#include <fmt/color.h>

namespace slurmtopo {
namespace {

fmt::text_style style_of(Tone tone) {
  switch (tone) {
    case Tone::strong: return fmt::emphasis::bold;
    case Tone::faint: return fmt::emphasis::faint;
    case Tone::bad: return fmt::fg(fmt::terminal_color::red);
    case Tone::caution: return fmt::fg(fmt::terminal_color::yellow);
    case Tone::good: return fmt::fg(fmt::terminal_color::green);
    case Tone::info: break;
  }
  return fmt::fg(fmt::terminal_color::cyan);
}

}  // namespace

std::string Palette::paint(Tone tone, std::string_view text) const {
  return is_coloured && !text.empty() ? fmt::format(style_of(tone), "{}", text) : std::string(text);
}

}  // namespace slurmtopo
