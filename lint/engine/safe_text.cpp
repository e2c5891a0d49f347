#include "lint/engine/safe_text.hpp"

#include <algorithm>

#include "model/base/text.hpp"

namespace slurmtopo::lint {
namespace {

void make_printable(std::string& text, bool keeps_lines) {
  const auto is_plain = [keeps_lines](char c) {
    return (c >= ' ' && c <= '~') || (keeps_lines && c == '\n');
  };
  if (std::ranges::all_of(text, is_plain)) return;
  std::string lines;
  for (const std::string_view line : split(text, keeps_lines ? "\n" : "")) {
    lines += (lines.empty() ? "" : "\n") + printable(line);
  }
  text = std::move(lines);
}

/// The lines of a finding that hold secrets.
struct SecretLines {
  std::string hidden;
  /// Without continuations and escapes, as a rule would quote them.
  std::string written;

  /// Whether a quoted part of a message is safe: it can be seen anyway, or it is one word that is
  /// not in the lines, such as the key that was meant.
  [[nodiscard]] bool may_show(std::string_view quoted) const {
    if (hidden.find(quoted) != std::string::npos) return true;
    const auto is_letter = [](char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; };
    return std::ranges::all_of(quoted, is_letter) && !contains_ignoring_case(written, quoted);
  }

  /// A rule may quote any piece of a value, and a piece no longer looks like a secret.
  void hide_in(std::string& text) const {
    const std::size_t first = text.find('\'');
    const std::size_t last = text.rfind('\'');
    bool is_safe = first == last || written.find('\'') == std::string::npos;
    for (std::size_t open = first; is_safe && open < last;) {
      const std::size_t close = text.find('\'', open + 1);
      is_safe = may_show(std::string_view(text).substr(open + 1, close - open - 1));
      open = text.find('\'', close + 1);
    }
    if (!is_safe) text.replace(first + 1, last - first - 1, hidden_mark);
    if (text.find('=') == std::string::npos) return;
    for (std::size_t begin = 0; begin < text.size();) {
      const std::string_view word =
          std::string_view(text).substr(begin, text.find(' ', begin) - begin);
      const std::string shown =
          word.find('=') == std::string_view::npos ? std::string(word) : hide_secrets(word);
      text.replace(begin, word.size(), shown);
      begin += shown.size() + 1;
    }
  }
};

void add_lines_at(Span place, const Sources& sources, SecretFinder& finder, SecretLines& lines) {
  // Past this, a line with many findings would cost the square of its length.
  constexpr std::uint32_t longest = 4096;
  if (!place.known()) return;
  const auto& [span, secrets] = finder.around(place);
  if (secrets.empty()) return;
  if (span.end - span.begin > longest) {
    lines.written += '\'';  // which hides all that is quoted
    return;
  }
  lines.hidden += finder.hide(span) + '\n';
  for (const std::string_view piece : split(sources.text(span), "\\\r\n")) lines.written += piece;
  lines.written += '\n';
}

}  // namespace

void make_safe_to_print(Finding& finding, const Sources& sources, SecretFinder& secrets) {
  SecretLines lines;
  add_lines_at(finding.span, sources, secrets, lines);
  for (const Related& related : finding.related)
    add_lines_at(related.span, sources, secrets, lines);
  const auto clean = [&lines](std::string& text, bool keeps_lines) {
    if (!lines.written.empty()) lines.hide_in(text);
    make_printable(text, keeps_lines);
  };
  clean(finding.message, false);
  clean(finding.effect, true);
  clean(finding.help, true);
  for (Related& related : finding.related) clean(related.label, false);
}

}  // namespace slurmtopo::lint
