#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace slurmtopo::manual {

/// A page of the manual, written as roff for man or as Markdown for docs/.
class Page {
 public:
  enum class Markup : std::uint8_t { roff, markdown };

  /// `title` heads a Markdown page; a man page has `name`, `section` and `summary`.
  struct Heading {
    std::string_view name;
    int section = 1;
    std::string_view summary;
    std::string_view title;
  };

  Page(Markup markup, const Heading& heading);

  void section(std::string_view title);
  void subsection(std::string_view title);
  void paragraph(std::string_view text);
  /// `term` is typed as it stands; `placeholder` stands for the user's own text.
  void item(std::string_view term, std::string_view placeholder, std::string_view text);
  void code(std::string_view lines);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void start_paragraph();

  Markup markup_;
  std::string text_;
  bool follows_heading_ = true;
  bool is_in_list_ = false;
};

}  // namespace slurmtopo::manual
