#include "tools/cli/print_patch.hpp"

#include <unistd.h>

#include <algorithm>

#include "tools/output/patch.hpp"

namespace slurmtopo::commands {
namespace {

std::string patch_line_for_terminal(std::string_view line, Palette palette) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  std::string text(line);
  std::ranges::replace(text, '\t', ' ');
  text = printable(text);
  if (line.starts_with("--- ") || line.starts_with("+++ "))
    return palette.paint(Tone::strong, text);
  if (line.starts_with('@')) return palette.paint(Tone::info, text);
  if (line.starts_with('+')) return palette.paint(Tone::good, text);
  return line.starts_with('-') ? palette.paint(Tone::bad, text) : text;
}

}  // namespace

void print_patch(std::span<const plan::FileChange> changes, Console& console) {
  const plan::Patch patch = plan::make_patch(changes);
  if (console.palette().is_coloured || ::isatty(STDOUT_FILENO) == 1) {
    for (const std::string_view line : split(patch.text, "\n")) {
      console.print(patch_line_for_terminal(line, console.palette()) + '\n');
    }
  } else {
    console.print(patch.text);
  }
  if (patch.hides_a_change) {
    console.warn("a hunk would show a secret, so the patch cannot be applied whole",
                 "make the change that it marks by hand");
  } else if (patch.lacks_context) {
    console.warn("a secret follows a changed line, so a hunk has no context below it",
                 "apply it with 'patch -p1', or with 'git apply --unidiff-zero'");
  }
}

}  // namespace slurmtopo::commands
