#include <algorithm>
#include <array>

#include "model/cluster/conf.hpp"
#include "model/schema/key_table.hpp"
#include "parsers/conf/template_tags.hpp"

namespace slurmtopo {
namespace literal {
namespace {

constexpr std::size_t npos = std::string_view::npos;
/// What each byte of a tag becomes while the lines are looked at.
constexpr char value_mark = '\x01';
constexpr char statement_mark = '\x02';
constexpr std::string_view marks = "\x01\x02";
constexpr std::string_view gaps = " \t\r\x02";

/// The conditions, loops and definitions that are open at some place.
class Blocks {
 public:
  enum class Kind : std::uint8_t { optional, by_version, definition };

  void take(std::string_view statement) {
    const auto words = split(statement, "{}<>%-~ \t\n()");
    const std::string_view first = words.empty() ? "" : words.front();
    const bool names_version = contains_ignoring_case(statement, "version");
    const bool uses_braces = statement.starts_with("<%");
    const std::string_view code = trim(statement.substr(2, statement.size() - 4));
    const bool closes_brace =
        uses_braces && trim(code.substr(code.starts_with('-') ? 1 : 0)).starts_with('}');
    const bool opens_brace = uses_braces && code.rfind('{') + 1 > code.rfind('}') + 1;
    if (has_word("elif,elsif,else,when", first)) {
      if (names_version && !open_.empty()) replace_last(Kind::by_version);
    } else if (first.starts_with("end") || closes_brace) {
      pop();
    } else if (has_word("macro,define,call", first) ||
               (first == "set" && statement.find('=') == npos)) {
      push(Kind::definition);
    } else if (has_word("if,unless,for,range,with,case,while,block,filter,raw", first) ||
               opens_brace || (uses_braces && std::ranges::count(words, "do") > 0)) {
      push(names_version ? Kind::by_version : Kind::optional);
    }
  }

  [[nodiscard]] bool is_open() const { return !open_.empty(); }
  [[nodiscard]] bool is_in(Kind kind) const {
    return counts_.at(static_cast<std::size_t>(kind)) > 0;
  }

 private:
  void push(Kind kind) {
    open_.push_back(kind);
    ++counts_.at(static_cast<std::size_t>(kind));
  }
  void pop() {
    if (open_.empty()) return;
    --counts_.at(static_cast<std::size_t>(open_.back()));
    open_.pop_back();
  }
  void replace_last(Kind kind) {
    pop();
    push(kind);
  }

  std::vector<Kind> open_;
  std::array<std::size_t, 3> counts_{};
};

/// A line with those that continue it, without comments and backslashes.
struct Line {
  std::string text;
  /// Where each of its bytes stands in the template.
  std::vector<std::uint32_t> offsets;
  std::uint32_t end = 0;
};

Line line_from(std::string_view text, std::size_t begin) {
  Line line;
  for (bool goes_on = true; goes_on && begin < text.size();) {
    const std::size_t end = std::min(text.find('\n', begin), text.size());
    std::string_view piece = text.substr(begin, end - begin);
    std::size_t hash = piece.find('#');
    while (hash != npos && hash > 0 && piece[hash - 1] == '\\') hash = piece.find('#', hash + 1);
    piece = piece.substr(0, hash);
    const std::size_t last = piece.find_last_not_of(gaps);
    // A statement on a line of its own leaves no line behind, and so ends no continued one.
    const bool vanishes = last == npos && !line.text.empty() && piece.find(statement_mark) != npos;
    goes_on = vanishes || (last != npos && piece[last] == '\\');
    for (std::size_t at = 0; at < piece.size(); ++at) {
      if (at == last && goes_on) continue;
      if (goes_on && at > last && piece[at] != statement_mark) continue;
      line.text += piece[at];
      line.offsets.push_back(static_cast<std::uint32_t>(begin + at));
    }
    line.end = static_cast<std::uint32_t>(end);
    begin = end + 1;
  }
  return line;
}

/// A word of a line, which is a field if it has a key.
struct Word {
  std::size_t begin = 0;
  std::string_view key;
  std::size_t value = 0;
  std::size_t end = 0;
};

Word word_at(std::string_view text, std::size_t begin) {
  const auto blank_after = [text](std::size_t at) {
    return std::min(text.find_first_of(" \t\r", at), text.size());
  };
  const std::size_t key_end = std::min(text.find_first_of(" \t\r=\x01\x02", begin), text.size());
  const std::size_t equals = text.find_first_not_of(" \t", key_end);
  const std::size_t value = equals == npos ? npos : text.find_first_not_of(" \t", equals + 1);
  if (key_end == begin || value == npos || text[equals] != '=')
    return {.begin = begin, .end = blank_after(begin)};
  const std::size_t quote = text[value] == '"' ? text.find('"', value + 1) : npos;
  return {begin, text.substr(begin, key_end - begin), value,
          blank_after(quote == npos ? value : quote)};
}

class Masker {
 public:
  Masker(std::string_view text, Section file)
      : source_(text), file_(file), marked_(text), tags_(find_template_tags(text)) {
    for (const TemplateTag& tag : tags_) {
      std::fill(marked_.begin() + tag.span.begin, marked_.begin() + tag.span.end,
                tag.role == TemplateTag::Role::value ? value_mark : statement_mark);
    }
    parts_.text = marked_;
    std::ranges::replace_if(parts_.text, [](char c) { return marks.find(c) != npos; }, ' ');
  }

  LiteralParts run() {
    auto tag = tags_.begin();
    for (std::uint32_t begin = 0; begin < marked_.size();) {
      const Line line = line_from(marked_, begin);
      const std::size_t first = line.text.find_first_not_of(gaps);
      const auto take_tags_before = [&](std::uint32_t place) {
        for (; tag != tags_.end() && tag->span.begin < place; ++tag) {
          if (tag->role != TemplateTag::Role::statement || tag->span.end - tag->span.begin < 4)
            continue;
          blocks_.take(source_.substr(tag->span.begin, tag->span.end - tag->span.begin));
        }
      };
      if (first != npos) take_tags_before(line.offsets[first]);
      if (first != npos) take(line, {.begin = begin, .end = line.end});
      take_tags_before(line.end);
      if (const std::string_view said = trim(line.text); !said.empty()) {
        follows_tag_ = marks.find(said.back()) != npos;
      }
      begin = line.end + 1;
    }
    return std::move(parts_);
  }

 private:
  void blank(Span span) {
    std::fill(parts_.text.begin() + span.begin, parts_.text.begin() + span.end, ' ');
  }

  /// Whether the key belongs further along some line, which a tag may have broken in two.
  [[nodiscard]] bool continues_a_line(Key key) const {
    return !releases_with_key(file_, key) &&
           std::ranges::any_of(key_specs, [&](const KeySpec& spec) {
             return continues(file_, spec.section) && Key(spec.name) == key;
           });
  }

  void take(const Line& line, Span whole) {
    const std::string_view text = line.text;
    const Word head = word_at(text, text.find_first_not_of(gaps));
    const bool has_tags = text.find_first_of(marks) != npos;
    const bool is_loose = has_tags || follows_tag_;
    parts_.asks_for_version = parts_.asks_for_version || blocks_.is_in(Blocks::Kind::by_version);
    if (blocks_.is_in(Blocks::Kind::by_version) || blocks_.is_in(Blocks::Kind::definition) ||
        (is_loose && (head.key.empty() || continues_a_line(Key(head.key))))) {
      blank(whole);
      return;
    }
    if (blocks_.is_open()) parts_.optional_lines.push_back(whole);
    if (!is_loose) return;
    // The fields that stay are written back, so that no backslash or branch parts them.
    blank({.begin = whole.begin, .end = line.offsets.back() + 1});
    const bool takes_more_keys = section_after(file_, Key(head.key)).has_value();
    for (std::size_t at = head.begin; at != npos;) {
      const Word word = word_at(text, at);
      // Another branch may start the line anew.
      const bool is_head = at == head.begin;
      if (!word.key.empty() &&
          (is_head || (takes_more_keys && !section_after(file_, Key(word.key)))))
        keep(line, word);
      at = text.find_first_not_of(gaps, word.end);
    }
  }

  void keep(const Line& line, const Word& word) {
    const Span value{.begin = line.offsets[word.value], .end = line.offsets[word.end - 1] + 1};
    const std::string_view text =
        std::string_view(line.text).substr(word.value, word.end - word.value);
    for (std::size_t at = word.begin; at < word.end; ++at)
      parts_.text[line.offsets[at]] = line.text[at];
    const bool is_parted = value.end - line.offsets[word.begin] != word.end - word.begin;
    if (!is_parted && text.find_first_of(marks) == npos) return;
    std::fill(parts_.text.begin() + value.begin, parts_.text.begin() + value.end, 'x');
    parts_.unknown_values.push_back(value);
  }

  std::string_view source_;
  Section file_;
  std::string marked_;
  std::vector<TemplateTag> tags_;
  Blocks blocks_;
  /// The last line that was not blank ended in a tag, which may swallow the line break.
  bool follows_tag_ = false;
  LiteralParts parts_;
};

}  // namespace
}  // namespace literal

LiteralParts literal_parts(std::string_view text, Section file) {
  return literal::Masker(text, file).run();
}

}  // namespace slurmtopo
