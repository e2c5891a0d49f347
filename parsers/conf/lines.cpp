#include "parsers/conf/lines.hpp"

#include <algorithm>

#include "parsers/call.hpp"
#include "parsers/conf/grammar.hpp"

namespace slurmtopo {
namespace {
namespace conf_lines {

namespace pegtl = tao::pegtl;
namespace grammar = conf_grammar;
using Input = pegtl::memory_input<pegtl::tracking_mode::lazy, pegtl::eol::lf, const char*>;

class Reader {
 public:
  Reader(Sources& sources, FileId file, const std::function<void(const ConfLine&)>& visit)
      : sources_(&sources), file_(file), content_(sources[file].content), visit_(&visit) {}

  void take_piece(std::string_view piece) {
    pieces_.push_back({.joined = joined_size_, .text = piece});
    joined_size_ += piece.size();
  }
  void take_key(std::string_view key) { key_ = key; }
  void take_value(std::string_view value) {
    line_.fields.push_back({.key = Key(key_),
                            .name = key_,
                            .value = value,
                            .span = span_of(value),
                            .name_begin = offset_of(key_)});
  }
  void take_quoted(std::string_view value) { take_value(value.substr(1, value.size() - 2)); }
  void take_include(std::string_view path) { line_.include = {path, span_of(path)}; }
  void take_leftover(std::string_view rest) { line_.leftover = {trim(rest), span_of(trim(rest))}; }
  void take_line(std::string_view line);

 private:
  /// A stretch of the file, and where it starts in the joined line.
  struct Piece {
    std::size_t joined = 0;
    std::string_view text;
  };

  /// Where a view into the joined line starts in the file.
  [[nodiscard]] std::uint32_t offset_of(std::string_view part) const {
    const char* letter = part.data();
    if (pieces_.size() > 1) {
      const auto joined = static_cast<std::size_t>(letter - joined_.data());
      const Piece& piece =
          *std::prev(std::ranges::upper_bound(pieces_, joined, {}, &Piece::joined));
      letter = piece.text.substr(joined - piece.joined).data();
    }
    return static_cast<std::uint32_t>(letter - content_.data());
  }

  [[nodiscard]] Span span_of(std::string_view part) const {
    const std::uint32_t begin = offset_of(part);
    return {file_, begin, part.empty() ? begin : offset_of(part.substr(part.size() - 1)) + 1};
  }

  Sources* sources_;
  FileId file_;
  std::string_view content_;
  const std::function<void(const ConfLine&)>* visit_;
  std::vector<Piece> pieces_;
  std::size_t joined_size_ = 0;
  std::string_view joined_;
  std::string_view key_;
  ConfLine line_;
};

// clang-format off
template <class Rule> struct Action : pegtl::nothing<Rule> {};
template <> struct Action<grammar::Plain> : Call<&Reader::take_piece> {};
template <> struct Action<grammar::EscapedLetter> : Call<&Reader::take_piece> {};
template <> struct Action<grammar::Line> : Call<&Reader::take_line> {};
template <> struct Action<grammar::KeyName> : Call<&Reader::take_key> {};
template <> struct Action<grammar::BareValue> : Call<&Reader::take_value> {};
template <> struct Action<grammar::QuotedValue> : Call<&Reader::take_quoted> {};
template <> struct Action<grammar::IncludePath> : Call<&Reader::take_include> {};
template <> struct Action<grammar::Leftover> : Call<&Reader::take_leftover> {};
// clang-format on

void Reader::take_line(std::string_view line) {
  const auto begin = static_cast<std::uint32_t>(line.data() - content_.data());
  line_.span = {file_, begin, begin + static_cast<std::uint32_t>(line.size())};
  if (pieces_.size() == 1) {
    joined_ = pieces_.front().text;
  } else if (!pieces_.empty()) {
    std::string joined;
    for (const Piece& piece : pieces_) joined += piece.text;
    joined_ = sources_->keep(std::move(joined), pieces_.front().text);
  }
  if (!pieces_.empty()) {
    Input in(joined_, "");
    pegtl::parse<grammar::Statement, Action>(in, *this);
  }
  (*visit_)(line_);
  pieces_.clear();
  joined_size_ = 0;
  line_.fields.clear();
  line_.include.reset();
  line_.leftover.reset();
}

}  // namespace conf_lines
}  // namespace

void for_each_conf_line(Sources& sources, FileId file,
                        const std::function<void(const ConfLine&)>& visit) {
  conf_lines::Reader reader(sources, file, visit);
  conf_lines::Input in(sources[file].content, "");
  tao::pegtl::parse<conf_grammar::File, conf_lines::Action>(in, reader);
}

bool ends_in_continuation(std::string_view content) {
  const std::size_t last_line = content.substr(0, content.size() - 1).rfind('\n') + 1;
  Sources scratch;
  const FileId probe = scratch.add({}, std::string(content.substr(last_line)) + "Next=line\n");
  std::size_t lines = 0;
  for_each_conf_line(scratch, probe, [&lines](const ConfLine&) { ++lines; });
  return lines == 1;
}

}  // namespace slurmtopo
