#include "tools/manual/page.hpp"

#include <fmt/format.h>

#include <cctype>
#include <utility>

#include "model/base/text.hpp"
#include "tools/output/wrap.hpp"

namespace slurmtopo::manual {
namespace {

/// The date of the version in CMakeLists.txt.
constexpr std::string_view release_date = "2027-01-02";

std::string printable_lines(std::string_view text) {
  std::string out;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    out += printable(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return out + printable(text);
}

std::string roff(std::string_view text) {
  std::string out;
  for (const char c : printable_lines(text)) {
    if ((out.empty() || out.back() == '\n') && c == '.') out += "\\&";
    switch (c) {
      case '\\': out += "\\e"; break;
      case '-': out += "\\-"; break;
      case '\'': out += "\\(aq"; break;
      case '"': out += "\\(dq"; break;
      default: out += c;
    }
  }
  return out;
}

/// Escapes lengthen a line, so roff text is wrapped after them.
std::string roff_text(std::string_view text) {
  std::string out;
  const std::string wrapped = wrap("  ", roff(text), 2);
  for (const std::string_view line : split(wrapped, "\n")) {
    out += fmt::format("{}{}\n", trim(line).starts_with('.') ? "\\&" : "", trim(line));
  }
  return out;
}

std::string markdown(std::string_view text) {
  std::string out;
  for (const char c : text) {
    if (c == '\\' || c == '*' || c == '<' || c == '[' || c == '`') out += '\\';
    out += c;
  }
  return out;
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = static_cast<char>(std::toupper(c));
  return upper;
}

}  // namespace

Page::Page(Markup markup, const Heading& heading) : markup_(markup) {
  constexpr std::string_view origin =
      "Written from the program's tables by: cmake --build build --target manual";
  if (markup == Markup::markdown) {
    text_ = fmt::format("<!-- {} -->\n\n# {}\n", origin, heading.title);
    return;
  }
  text_ = fmt::format(".\\\" {}\n.TH {} {} {} \"slurmtopo {}\"\n.nh\n.ad l\n.SH NAME\n{}", origin,
                      upper_case(heading.name), heading.section, release_date, SLURMTOPO_VERSION,
                      roff_text(fmt::format("{} - {}", heading.name, heading.summary)));
}

void Page::section(std::string_view title) {
  text_ += markup_ == Markup::roff ? fmt::format(".SH {}\n", upper_case(title))
                                   : fmt::format("\n## {}\n", title);
  follows_heading_ = true;
  is_in_list_ = false;
}

void Page::subsection(std::string_view title) {
  text_ += markup_ == Markup::roff ? fmt::format(".SS {}\n", roff(title))
                                   : fmt::format("\n### {}\n", title);
  follows_heading_ = true;
  is_in_list_ = false;
}

void Page::start_paragraph() {
  is_in_list_ = false;
  const bool is_first = std::exchange(follows_heading_, false);
  if (markup_ == Markup::markdown) {
    text_ += '\n';
  } else if (!is_first) {
    text_ += ".PP\n";
  }
}

void Page::paragraph(std::string_view text) {
  start_paragraph();
  text_ += markup_ == Markup::roff ? roff_text(text) : wrap("", markdown(text), 0);
}

void Page::item(std::string_view term, std::string_view placeholder, std::string_view text) {
  follows_heading_ = false;
  const std::string_view space = placeholder.empty() ? "" : " ";
  if (markup_ == Markup::roff) {
    text_ += fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}", roff(term), space, roff(placeholder),
                         roff_text(text));
    return;
  }
  if (!std::exchange(is_in_list_, true)) text_ += '\n';
  text_ += fmt::format("- `{}{}{}`\n{}", term, space, placeholder, wrap("  ", markdown(text), 2));
}

void Page::code(std::string_view lines) {
  start_paragraph();
  text_ += markup_ == Markup::roff
               ? fmt::format(".RS 4\n.nf\n{}\n.fi\n.RE\n", roff(trim(lines)))
               : fmt::format("```text\n{}\n```\n", printable_lines(trim(lines)));
}

}  // namespace slurmtopo::manual
